#include "renderer/gl/geometry/view_block.h"

#include "renderer/gl/resources/bindings.h"

static void store_mat3(const ff_affine *m, float columns[3][4]) {
    for (int column = 0; column < 3; column++) {
        ff_vec3_store(ff_affine_column(m, column), columns[column]);
    }
}

void ff_view_block_project(ff_view_block *view, const ff_gl_viewport *viewport,
                           const ff_frustum *frustum) {
    const double guard = ff_gl_guard_band(viewport);
    const double sides[2] = {frustum->width, frustum->height};
    const double focal[2] = {frustum->fx, frustum->fy};
    const double centre[2] = {frustum->cx + 0.5, frustum->cy + 0.5}; // GL's centres are at halves
    for (int axis = 0; axis < 2; axis++) {
        double half_viewport = sides[axis] / 2 + guard;
        view->to_clip[axis] = (float)(focal[axis] / half_viewport);
        view->to_clip[axis + 2] = (float)((centre[axis] - sides[axis] / 2) / half_viewport);
        view->from_pixel[axis] = (float)(1 / focal[axis]);
        view->from_pixel[axis + 2] = (float)(-centre[axis] / focal[axis]);
        view->size[axis] = (float)sides[axis];
    }
    view->size[2] = (float)guard;
    double range = frustum->far - frustum->near;
    view->depth[0] = frustum->orthographic ? (float)(1 / range) : 0;
    view->depth[1] = (float)(frustum->orthographic ? -frustum->near / range : frustum->near);
    view->depth[2] = viewport->nothing;
    store_mat3(&frustum->camera_to_world, view->to_world);
}

void ff_view_block_describe(ff_view_block *view, const ff_shot *shot) {
    const ff_stage *stage = shot->stage;
    const ff_effects *effects = shot->effects;
    memcpy(view->ambient, stage->ambient, sizeof stage->ambient);
    view->ambient[3] = stage->environment.intensity;
    if (effects->background.kind == FF_BACKGROUND_COLOR) {
        const float *color = effects->background.color;
        ff_vec3_store(ff_scale(ff_vec3_of(color), color[3]), view->background);
        view->background[3] = color[3];
    }
    view->settings[0] = effects->exposure;
    view->settings[1] = effects->solid_alpha;
    const ff_frustum *part = &shot->frustum;
    ff_affine to_environment =
        ff_affine_multiply(&stage->environment.from_world, &part->camera_to_world);
    store_mat3(&to_environment, view->to_environment);

    const ff_frustum *whole = &shot->whole;
    double scale[2] = {whole->fx / part->fx, whole->fy / part->fy};
    view->window[0] = (float)(scale[0] / whole->width);
    view->window[1] = (float)(scale[1] / whole->height);
    view->window[2] = (float)((whole->cx + 0.5 - (part->cx + 0.5) * scale[0]) / whole->width);
    view->window[3] = (float)((whole->cy + 0.5 - (part->cy + 0.5) * scale[1]) / whole->height);
}

void ff_gl_bind_views(ff_gl *gl, GLuint *buffer, const ff_view_block *views, size_t count) {
    ff_gl_fill_buffer(gl, buffer, views, count * sizeof *views);
    glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_VIEW, *buffer);
}
