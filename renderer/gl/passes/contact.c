#include "renderer/gl/passes/contact.h"

#include "renderer/gl/passes/blur.h"
#include "renderer/gl/passes/screen.h"
#include "renderer/prepare/shadow_fit.h"

enum { CONTACT_SIDE = 256, BLUR_PASSES = 2 };
static const double SOFT_REACH = 1.5; // how far the sky's shadow spreads, in heights of the scene
static const double LONG_REACH = 16;  // and the shadow of a low light
static const float LEAST_OPACITY = 0; // even clear glass should stand on the ground

static int up_axis(const ff_shot *shot) {
    return shot->stage->z_up ? 2 : 1;
}

static double ground_height(const ff_shot *shot) {
    const ff_maybe_double *height = &shot->effects->ground_shadow.height;
    return height->given ? height->value : shot->stage->bounds.min.at[up_axis(shot)];
}

// `box`, down to the ground and wider by `reach` times its height.
static ff_box spread(const ff_shot *shot, ff_box box, double reach) {
    int up = up_axis(shot);
    box.min.at[up] = fmin(box.min.at[up], ground_height(shot));
    box.max.at[up] = fmax(box.max.at[up], ground_height(shot));
    double tall =
        fmax(box.max.at[up] - box.min.at[up], 0.02 * ff_length(ff_subtract(box.max, box.min)));
    for (int axis = 0; axis < 3; axis++) {
        box.min.at[axis] -= axis == up ? 0 : reach * tall;
        box.max.at[axis] += axis == up ? 0 : reach * tall;
    }
    return box;
}

ff_box ff_gl_ground_receivers(const ff_shot *shot) {
    return spread(shot, shot->stage->bounds, LONG_REACH);
}

// The scene is taken as solid between its lowest and its highest surface over each point.
static void bake(ff_gl_contact *contact, ff_gl_casters *casters, const ff_shot *shot,
                 const ff_frustum *below) {
    ff_gl *gl = casters->gl;
    ff_frustum above = *below;
    above.camera_to_world = ff_affine_multiply(
        &below->camera_to_world, &(ff_affine){{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}});
    above.near = -below->far;
    above.far = -below->near;
    ff_image heights = ff_gl_borrow_image(gl, (ff_image){.format = GL_DEPTH_COMPONENT32F,
                                                         .width = 2 * CONTACT_SIDE,
                                                         .height = CONTACT_SIDE});
    ff_gl_draw_caster_map(casters, below, LEAST_OPACITY, &heights, 0, 0);
    ff_gl_draw_caster_map(casters, &above, LEAST_OPACITY, &heights, CONTACT_SIDE, 0);

    ff_image shape = {.format = GL_R16F, .width = CONTACT_SIDE, .height = CONTACT_SIDE};
    ff_image hidden = ff_gl_borrow_image(gl, shape);
    ff_gl_bind_image(0, &heights);
    if (ff_gl_start_screen(gl, "contact", NULL, hidden)) {
        double lowest =
            below->camera_to_world.rows[up_axis(shot)][3] + below->near - ground_height(shot);
        glUniform2f(0, (float)((below->far - below->near) * below->fx),
                    (float)(lowest * below->fx));
        ff_gl_draw_screen(gl);
    }
    ff_gl_blur(gl, &hidden, BLUR_PASSES);
    if (!contact->image.texture) {
        contact->image = ff_gl_create_image(gl, shape);
    }
    glCopyImageSubData(hidden.texture, GL_TEXTURE_2D, 0, 0, 0, 0, contact->image.texture,
                       GL_TEXTURE_2D, 0, 0, 0, 0, CONTACT_SIDE, CONTACT_SIDE, 1);
}

void ff_gl_contact_update(ff_gl_contact *contact, ff_gl_casters *casters, const ff_shot *shot) {
    ff_box region = spread(shot, casters->bounds.all, SOFT_REACH);
    ff_vec3 up = {{0, 0, 0}};
    up.at[up_axis(shot)] = 1;
    ff_shadow_fit fit = ff_fit_parallel(up, &region, &casters->bounds.all);
    ff_frustum below = ff_shadow_frustum(&fit, 0, CONTACT_SIDE);

    double scale = below.fx / CONTACT_SIDE;
    double lift = ff_box_centre(&region).at[up_axis(shot)] - ground_height(shot);
    ff_affine to_contact = FF_IDENTITY;
    ff_affine_invert(&below.camera_to_world, &to_contact);
    to_contact = ff_affine_multiply(
        &(ff_affine){{{scale, 0, 0, 0.5}, {0, scale, 0, 0.5}, {0, 0, 1, lift}}}, &to_contact);
    if (contact->revision != shot->stage->revision ||
        !ff_affine_equals(&to_contact, &contact->from_world)) {
        contact->from_world = to_contact;
        contact->revision = shot->stage->revision;
        bake(contact, casters, shot, &below);
    }
}
