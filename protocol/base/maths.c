#include "protocol/base/maths.h"

ff_affine ff_affine_from_columns(ff_vec3 x, ff_vec3 y, ff_vec3 z, ff_vec3 origin) {
    return (ff_affine){
        {{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

ff_affine ff_affine_compose(ff_vec3 position, const double rotation[4], ff_vec3 scale) {
    double x = rotation[0];
    double y = rotation[1];
    double z = rotation[2];
    double w = rotation[3];
    double norm = x * x + y * y + z * z + w * w;
    double s = norm > 0 ? 2 / norm : 0;
    ff_vec3 right = FF_VEC3(1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w));
    ff_vec3 up = FF_VEC3(s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w));
    ff_vec3 back = FF_VEC3(s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y));
    return ff_affine_from_columns(ff_scale(right, scale.x), ff_scale(up, scale.y),
                                  ff_scale(back, scale.z), position);
}

ff_affine ff_affine_multiply(const ff_affine *outer, const ff_affine *inner) {
    ff_affine product;
    for (int row = 0; row < 3; row++) {
        const double *left = outer->rows[row];
        for (int column = 0; column < 4; column++) {
            product.rows[row][column] = left[0] * inner->rows[0][column] +
                                        left[1] * inner->rows[1][column] +
                                        left[2] * inner->rows[2][column];
        }
        product.rows[row][3] += left[3];
    }
    return product;
}

void ff_affine_store(const ff_affine *m, float rows[3][4]) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            rows[row][column] = (float)m->rows[row][column];
        }
    }
}

bool ff_affine_equals(const ff_affine *a, const ff_affine *b) {
    for (int at = 0; at < 12; at++) {
        if (a->rows[at / 4][at % 4] != b->rows[at / 4][at % 4]) {
            return false;
        }
    }
    return true;
}

double ff_affine_determinant(const ff_affine *m) {
    return ff_dot(ff_affine_column(m, 0), ff_cross(ff_affine_column(m, 1), ff_affine_column(m, 2)));
}

bool ff_affine_invert(const ff_affine *m, ff_affine *inverse) {
    double reciprocal = 1 / ff_affine_determinant(m);
    if (!isfinite(reciprocal)) {
        return false;
    }
    ff_affine result;
    for (int row = 0; row < 3; row++) {
        ff_vec3 cofactors =
            ff_cross(ff_affine_column(m, (row + 1) % 3), ff_affine_column(m, (row + 2) % 3));
        ff_vec3 axis = ff_scale(cofactors, reciprocal);
        for (int column = 0; column < 3; column++) {
            result.rows[row][column] = axis.at[column];
        }
        result.rows[row][3] = -ff_dot(axis, ff_affine_column(m, 3));
    }
    *inverse = result;
    return true;
}

void ff_box_add_box(ff_box *box, const ff_box *other) {
    if (ff_box_is_empty(other)) {
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        box->min.at[axis] = FF_MIN(other->min.at[axis], box->min.at[axis]);
        box->max.at[axis] = FF_MAX(other->max.at[axis], box->max.at[axis]);
    }
}

ff_box ff_box_transform(const ff_box *box, const ff_affine *m) {
    if (ff_box_is_empty(box)) {
        return *box;
    }
    ff_vec3 centre = ff_affine_point(m, ff_box_centre(box));
    ff_vec3 half = ff_scale(ff_subtract(box->max, box->min), 0.5);
    ff_vec3 reach;
    for (int row = 0; row < 3; row++) {
        const double *r = m->rows[row];
        reach.at[row] = fabs(r[0]) * half.x + fabs(r[1]) * half.y + fabs(r[2]) * half.z;
    }
    return (ff_box){ff_subtract(centre, reach), ff_add(centre, reach)};
}
