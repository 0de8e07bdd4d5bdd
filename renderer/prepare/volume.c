#include "renderer/prepare/volume.h"

#include <float.h>

ff_volume ff_volume_of(const ff_frustum *frustum, double margin) {
    double left = frustum->cx + margin;
    double right = frustum->width - 1 + margin - frustum->cx;
    double top = frustum->cy + margin;
    double bottom = frustum->height - 1 + margin - frustum->cy;
    double z = frustum->orthographic ? 0 : 1;
    bool bounded = isfinite(frustum->far);
    return (ff_volume){{{frustum->fx, 0, left * z, left * (1 - z)},
                        {-frustum->fx, 0, right * z, right * (1 - z)},
                        {0, frustum->fy, top * z, top * (1 - z)},
                        {0, -frustum->fy, bottom * z, bottom * (1 - z)},
                        {0, 0, 1, -frustum->near},
                        {0, 0, bounded ? -1 : 0, bounded ? frustum->far : 1}}};
}

ff_volume ff_volume_before(const ff_volume *volume, const ff_affine *m, double slack) {
    ff_volume result;
    for (int plane = 0; plane < FF_VOLUME_PLANES; plane++) {
        const double *p = volume->planes[plane];
        for (int column = 0; column < 4; column++) {
            result.planes[plane][column] =
                p[0] * m->rows[0][column] + p[1] * m->rows[1][column] + p[2] * m->rows[2][column];
        }
        result.planes[plane][3] += p[3] + slack * (fabs(p[0]) + fabs(p[1]) + fabs(p[2]));
    }
    return result;
}

float ff_position_slack(const ff_box *bounds, const ff_affine *to_camera) {
    double largest = 0;
    for (int row = 0; row < 3; row++) {
        double sum = fabs(to_camera->rows[row][3]);
        for (int axis = 0; axis < 3; axis++) {
            sum += fabs(to_camera->rows[row][axis]) *
                   FF_MAX(-bounds->min.at[axis], bounds->max.at[axis]);
        }
        largest = FF_MAX(largest, sum);
    }
    return (float)(largest * 4 * FLT_EPSILON);
}
