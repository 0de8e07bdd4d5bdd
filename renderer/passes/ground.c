#include "renderer/passes/ground.h"

#include "renderer/prepare/shadow_fit.h"
#include "renderer/passes/blur.h"
#include "renderer/passes/sequence.h"
#include "renderer/passes/visibility.h"

enum { CONTACT_SIDE = 256, BLUR_PASSES = 2 };
static const double SOFT_REACH = 1.5; // how far the sky's shadow spreads, in heights of the scene
static const double LONG_REACH = 16;  // and the shadow of a low light
static const float LEAST_OPACITY = 0; // even clear glass should stand on the ground

static int up_axis(const ff_job *job) {
    return job->stage->z_up ? 2 : 1;
}

static double ground_height(const ff_job *job) {
    const ff_maybe_double *height = &job->effects.ground_shadow.height;
    return height->given ? height->value : job->stage->bounds.min.at[up_axis(job)];
}

// `box`, down to the ground and wider by `reach` times its height.
static ff_box spread(const ff_job *job, ff_box box, double reach) {
    int up = up_axis(job);
    box.min.at[up] = fmin(box.min.at[up], ground_height(job));
    box.max.at[up] = fmax(box.max.at[up], ground_height(job));
    double tall =
        fmax(box.max.at[up] - box.min.at[up], 0.02 * ff_length(ff_subtract(box.max, box.min)));
    for (int axis = 0; axis < 3; axis++) {
        box.min.at[axis] -= axis == up ? 0 : reach * tall;
        box.max.at[axis] += axis == up ? 0 : reach * tall;
    }
    return box;
}

ff_box ff_job_receivers(const ff_job *job) {
    return job->shape.ground ? spread(job, job->stage->bounds, LONG_REACH) : job->stage->bounds;
}

static bool has_ground(const ff_job *job) {
    return job->shape.ground;
}

// The scene is taken as solid between its lowest and its highest surface over each point.
static void bake_contact(ff_job *job, ff_ground *ground, const ff_frustum *below) {
    ff_frustum above = *below;
    above.camera_to_world = ff_affine_multiply(
        &below->camera_to_world, &(ff_affine){{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}});
    above.near = -below->far;
    above.far = -below->near;
    ff_image heights = ff_gl_borrow_image(job->gl, (ff_image){.format = GL_DEPTH_COMPONENT32F,
                                                              .width = 2 * CONTACT_SIDE,
                                                              .height = CONTACT_SIDE});
    ff_draw_caster_map(job, below, LEAST_OPACITY, &heights, 0, 0);
    ff_draw_caster_map(job, &above, LEAST_OPACITY, &heights, CONTACT_SIDE, 0);

    ff_image shape = {.format = GL_R16F, .width = CONTACT_SIDE, .height = CONTACT_SIDE};
    ff_image contact = ff_gl_borrow_image(job->gl, shape);
    ff_gl_bind_image(0, &heights);
    if (ff_job_start_screen(job, "contact", NULL, contact)) {
        double lowest =
            below->camera_to_world.rows[up_axis(job)][3] + below->near - ground_height(job);
        glUniform2f(0, (float)((below->far - below->near) * below->fx),
                    (float)(lowest * below->fx));
        ff_gl_draw_screen(job->gl);
    }
    ff_blur(job, &contact, BLUR_PASSES);
    if (!ground->contact.texture) {
        ground->contact = ff_gl_create_image(job->gl, shape);
    }
    glCopyImageSubData(contact.texture, GL_TEXTURE_2D, 0, 0, 0, 0, ground->contact.texture,
                       GL_TEXTURE_2D, 0, 0, 0, 0, CONTACT_SIDE, CONTACT_SIDE, 1);
}

static void run_contact(ff_job *job) {
    ff_ground *ground = &job->context->ground;
    ff_box casters = ff_job_casters(job).all;
    ff_box region = spread(job, casters, SOFT_REACH);
    ff_vec3 up = {{0, 0, 0}};
    up.at[up_axis(job)] = 1;
    ff_shadow_fit fit = ff_fit_parallel(up, &region, &casters);
    ff_frustum below = ff_shadow_frustum(&fit, 0, CONTACT_SIDE);

    double scale = below.fx / CONTACT_SIDE;
    double lift = ff_box_centre(&region).at[up_axis(job)] - ground_height(job);
    ff_affine to_contact = FF_IDENTITY;
    ff_affine_invert(&below.camera_to_world, &to_contact);
    to_contact = ff_affine_multiply(
        &(ff_affine){{{scale, 0, 0, 0.5}, {0, scale, 0, 0.5}, {0, 0, 1, lift}}}, &to_contact);
    if (!ff_caster_key_holds(job, &ground->key) ||
        !ff_affine_equals(&to_contact, &ground->to_contact)) {
        ground->to_contact = to_contact;
        bake_contact(job, ground, &below);
    }
}

const ff_pass ff_pass_contact = {.phase = FF_PHASE_SHOT,
                                 .writes = FF_BIT(FF_USE_CONTACT),
                                 .applies = has_ground,
                                 .run = run_contact};

static bool start_ground(ff_job *job, const ff_defines *defines) {
    const ff_ground *ground = &job->context->ground;
    ff_gl_bind_image(0, &ground->contact);
    if (!ff_gl_use_program(job->gl, "screen", "ground", defines)) {
        return false;
    }
    float rows[4][4] = {[3] = {job->effects.ground_shadow.opacity}};
    ff_affine to_contact = ff_affine_multiply(&ground->to_contact, &job->frustum.camera_to_world);
    ff_affine_store(&to_contact, rows);
    glUniform4fv(0, FF_COUNT(rows), rows[0]);
    return true;
}

void ff_draw_ground_relief(ff_job *job, const ff_defines *defines) {
    if (start_ground(job, defines)) {
        ff_gl_draw_screen(job->gl);
    }
}

static void run_ground(ff_job *job) {
    ff_defines defines;
    ff_job_define_view(job, &defines);
    ff_lights_use(job, &defines);
    ff_occlusion_use(job, &defines);
    ff_target target = ff_job_color_target(job, &defines);
    target.colors[1] = (ff_image){0};
    target.depth = job->images[FF_USE_DEPTH];
    ff_gl_bind_target(job->gl, &target);
    if (!start_ground(job, &defines)) {
        return;
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    ff_draw_behind(job);
    glDisable(GL_BLEND);
}

const ff_pass ff_pass_ground = {.phase = FF_PHASE_SAMPLE,
                                .reads = FF_BIT(FF_USE_DEPTH) | FF_BIT(FF_USE_CONTACT) |
                                         FF_BIT(FF_USE_LIGHTS) | FF_BIT(FF_USE_OCCLUSION),
                                .writes = FF_USES_COLOR,
                                .applies = has_ground,
                                .run = run_ground};
