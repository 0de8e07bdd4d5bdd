#include "renderer/prepare/ground.h"

#include "renderer/prepare/projection.h"
#include "renderer/prepare/shadow_fit.h"

static const double SOFT_REACH = 1.5; // how far the sky's shadow spreads, in heights of the scene
static const double LONG_REACH = 16;  // and the shadow of a low light

// `box`, down to the ground and wider by `reach` times its height.
static ff_box spread(ff_box box, int up, double height, double reach) {
    box.min.at[up] = fmin(box.min.at[up], height);
    box.max.at[up] = fmax(box.max.at[up], height);
    double tall =
        fmax(box.max.at[up] - box.min.at[up], 0.02 * ff_length(ff_subtract(box.max, box.min)));
    for (int axis = 0; axis < 3; axis++) {
        box.min.at[axis] -= axis == up ? 0 : reach * tall;
        box.max.at[axis] += axis == up ? 0 : reach * tall;
    }
    return box;
}

ff_box ff_receivers_with_ground(const ff_stage *stage, double height) {
    return spread(stage->bounds, ff_stage_up_axis(stage), height, LONG_REACH);
}

ff_ground_fit ff_fit_ground(const ff_prepared *prepared, double height) {
    int axis = ff_stage_up_axis(prepared->stage);
    ff_vec3 up = {{0, 0, 0}};
    up.at[axis] = 1;
    ff_box region = spread(prepared->casters.all, axis, height, SOFT_REACH);
    ff_shadow_fit parallel = ff_fit_parallel(up, &region, &prepared->casters.all, FF_CONTACT_SIDE);
    ff_ground_fit fit = {.below = ff_shadow_frustum(&parallel, 0),
                         .lift = ff_box_centre(&region).at[axis] - height};
    fit.above = fit.below;
    fit.above.camera_to_world = ff_affine_multiply(
        &fit.below.camera_to_world, &(ff_affine){{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}});
    fit.above.near = -fit.below.far;
    fit.above.far = -fit.below.near;

    double scale = fit.below.fx / FF_CONTACT_SIDE;
    ff_affine to_map = ff_rigid_inverse(&fit.below.camera_to_world);
    fit.to_contact = ff_affine_multiply(
        &(ff_affine){{{scale, 0, 0, 0.5}, {0, scale, 0, 0.5}, {0, 0, 1, fit.lift}}}, &to_map);
    return fit;
}
