#include "renderer/prepare/projection.h"

ff_affine ff_rigid_inverse(const ff_affine *rigid) {
    ff_affine inverse = FF_IDENTITY;
    ff_affine_invert(rigid, &inverse);
    return inverse;
}

ff_projection ff_projection_of(const ff_frustum *frustum, const ff_box *bounds) {
    ff_projection projection = {.frustum = *frustum,
                                .to_camera = ff_rigid_inverse(&frustum->camera_to_world),
                                .nothing = 1};
    if (!frustum->orthographic) {
        projection.nothing = (float)(frustum->near / frustum->far);
    } else if (!isfinite(frustum->far)) {
        ff_box seen = ff_box_transform(bounds, &projection.to_camera);
        double reach = ff_box_is_empty(&seen) ? 0 : seen.max.z - frustum->near;
        projection.frustum.far = frustum->near + (reach > 0 ? 2 * reach : 1);
    }
    return projection;
}

bool ff_frustum_equals(const ff_frustum *a, const ff_frustum *b) {
    return a->width == b->width && a->height == b->height && a->orthographic == b->orthographic &&
           a->fx == b->fx && a->fy == b->fy && a->cx == b->cx && a->cy == b->cy &&
           a->near == b->near && a->far == b->far &&
           ff_affine_equals(&a->camera_to_world, &b->camera_to_world);
}
