#include "renderer/passes/view_block.h"

enum { GUARD_PIXELS = 1024 };

uint32_t ff_guard_band(const ff_frustum *frustum, uint32_t largest_side) {
    return FF_MIN((largest_side - FF_MAX(frustum->width, frustum->height)) / 2, GUARD_PIXELS);
}

void ff_store_mat3(const ff_affine *m, float columns[3][4]) {
    for (int column = 0; column < 3; column++) {
        ff_vec3_store(ff_affine_column(m, column), columns[column]);
    }
}

void ff_view_block_project(ff_view_block *view, const ff_projection *projection,
                           uint32_t largest_side) {
    const ff_frustum *frustum = &projection->frustum;
    const double guard = ff_guard_band(frustum, largest_side);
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
    view->depth[2] = projection->nothing;
    ff_store_mat3(&frustum->camera_to_world, view->to_world);
}
