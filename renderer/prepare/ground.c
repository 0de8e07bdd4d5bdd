#include "renderer/prepare/ground.h"

#include "renderer/prepare/materials.h"
#include "renderer/prepare/projection.h"
#include "renderer/prepare/shadow_fit.h"

static const double SOFT_REACH = 1.5; // how far the sky's shadow spreads, in heights of the scene
static const double LONG_REACH = 16;  // and the shadow of a low light
static const double LEAST_SOLIDITY = 0.25; // clear glass bends light away, and reflects some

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

// The mean over the casters, by the ground that each stands over.
static float find_solidity(const ff_stage *stage, int up) {
    double area = 0;
    double stopping = 0;
    for (size_t at = 0; at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        const ff_surface *surface = &item->material->surface;
        if (item->object->cast_shadows && !ff_box_is_empty(&item->bounds)) {
            float color[4];
            ff_item_color(item, color);
            double passed = surface->transmission * (1 - surface->metallic) *
                            (color[0] + color[1] + color[2]) / 3;
            ff_vec3 size = ff_subtract(item->bounds.max, item->bounds.min);
            double own = size.at[(up + 1) % 3] * size.at[(up + 2) % 3];
            area += own;
            stopping += own * fmax(1 - passed, LEAST_SOLIDITY);
        }
    }
    return area > 0 ? (float)(stopping / area) : 1;
}

ff_ground_fit ff_fit_ground(const ff_prepared *prepared, double height) {
    int axis = ff_stage_up_axis(prepared->stage);
    ff_vec3 up = {{0, 0, 0}};
    up.at[axis] = 1;
    ff_box region = spread(prepared->casters.all, axis, height, SOFT_REACH);
    ff_shadow_fit parallel = ff_fit_parallel(up, &region, &prepared->casters.all, FF_CONTACT_SIDE);
    ff_ground_fit fit = {.below = ff_shadow_frustum(&parallel, 0),
                         .lift = ff_box_centre(&region).at[axis] - height};
    bool glass = prepared->batches.features & FF_TRANSMISSION;
    fit.solidity = glass ? find_solidity(prepared->stage, axis) : 1;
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
