#include "renderer/gl/geometry/view_block.h"

#include "renderer/gl/resources/bindings.h"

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
    }
    view->record.from_pixel =
        (ff_float4){(float)(1 / focal[0]), (float)(1 / focal[1]), (float)(-centre[0] / focal[0]),
                    (float)(-centre[1] / focal[1])};
    double range = frustum->far - frustum->near;
    view->depth[0] = frustum->orthographic ? (float)(1 / range) : 0;
    view->depth[1] = (float)(frustum->orthographic ? -frustum->near / range : frustum->near);
    view->depth[2] = (float)(frustum->orthographic ? range : frustum->near);
    view->depth[3] = (float)frustum->near;
}

// The whole block must be backed, however few shots there are.
void ff_gl_bind_views(ff_gl *gl, GLuint *buffer, const ff_view_block views[FF_MAX_BATCHED_SHOTS],
                      uint32_t count) {
    ff_gl_bind_data(gl, GL_UNIFORM_BUFFER, FF_BLOCK_VIEW, buffer, views,
                    gl->most_shots * sizeof *views);
    gl->shots = count;
}
