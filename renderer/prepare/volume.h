// What a frustum may see, as six planes.
#pragma once

#include "renderer/scene/stage.h"

enum { FF_VOLUME_PLANES = 6 };

// A point is outside if its product with a plane is negative.
typedef struct {
    double planes[FF_VOLUME_PLANES][4];
} ff_volume;

// In the camera's space, `margin` pixels beyond the outer pixels' centres.
ff_volume ff_volume_of(const ff_frustum *frustum, double margin);
// The same in the space that `m` maps from, pushed out by `slack` metres.
ff_volume ff_volume_before(const ff_volume *volume, const ff_affine *m, double slack);

// The largest product of a plane with a point of a box.
static inline double ff_farthest_along(const double plane[4], ff_vec3 min, ff_vec3 max) {
    return FF_MAX(plane[0] * min.x, plane[0] * max.x) + FF_MAX(plane[1] * min.y, plane[1] * max.y) +
           FF_MAX(plane[2] * min.z, plane[2] * max.z) + plane[3];
}

static inline bool ff_volume_excludes(const ff_volume *volume, ff_vec3 min, ff_vec3 max) {
    for (int plane = 0; plane < FF_VOLUME_PLANES; plane++) {
        if (ff_farthest_along(volume->planes[plane], min, max) < 0) {
            return true;
        }
    }
    return false;
}

// Metres by which rounding to floats may move a point of a mesh with these bounds.
float ff_position_slack(const ff_box *bounds, const ff_affine *to_camera);
