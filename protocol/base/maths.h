// Double-precision vectors, affine transforms and boxes.
#pragma once

#include <math.h>
#include <stdbool.h>

#define FF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FF_CLAMP(value, low, high) FF_MIN(FF_MAX(value, low), high)

typedef union {
    struct {
        double x, y, z;
    };
    double at[3];
} ff_vec3;

// The top three rows of a 4x4 matrix that acts on column vectors.
typedef struct {
    double rows[3][4];
} ff_affine;

// Empty when min exceeds max.
typedef struct {
    ff_vec3 min, max;
} ff_box;

#define FF_VEC3(x, y, z) ((ff_vec3){{x, y, z}})
#define FF_IDENTITY ((ff_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})
#define FF_EMPTY_BOX                                                                               \
    ((ff_box){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}})

static inline double ff_radians(double degrees) {
    return degrees * (M_PI / 180);
}

static inline ff_vec3 ff_vec3_of(const float values[3]) {
    return FF_VEC3(values[0], values[1], values[2]);
}

static inline void ff_vec3_store(ff_vec3 v, float out[3]) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline ff_vec3 ff_add(ff_vec3 a, ff_vec3 b) {
    return FF_VEC3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline ff_vec3 ff_subtract(ff_vec3 a, ff_vec3 b) {
    return FF_VEC3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline ff_vec3 ff_scale(ff_vec3 v, double factor) {
    return FF_VEC3(v.x * factor, v.y * factor, v.z * factor);
}

static inline double ff_dot(ff_vec3 a, ff_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ff_vec3 ff_cross(ff_vec3 a, ff_vec3 b) {
    return FF_VEC3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double ff_length(ff_vec3 v) {
    return sqrt(ff_dot(v, v));
}

// The zero vector stays zero.
static inline ff_vec3 ff_normalize(ff_vec3 v) {
    double length = ff_length(v);
    return length > 0 ? ff_scale(v, 1 / length) : v;
}

// Columns 0 to 2 are the axes, column 3 the origin.
static inline ff_vec3 ff_affine_column(const ff_affine *m, int column) {
    return FF_VEC3(m->rows[0][column], m->rows[1][column], m->rows[2][column]);
}

static inline ff_vec3 ff_affine_direction(const ff_affine *m, ff_vec3 v) {
    return FF_VEC3(m->rows[0][0] * v.x + m->rows[0][1] * v.y + m->rows[0][2] * v.z,
                   m->rows[1][0] * v.x + m->rows[1][1] * v.y + m->rows[1][2] * v.z,
                   m->rows[2][0] * v.x + m->rows[2][1] * v.y + m->rows[2][2] * v.z);
}

static inline ff_vec3 ff_affine_point(const ff_affine *m, ff_vec3 point) {
    return ff_add(ff_affine_direction(m, point), ff_affine_column(m, 3));
}

ff_affine ff_affine_from_columns(ff_vec3 x, ff_vec3 y, ff_vec3 z, ff_vec3 origin);
// Scales, then turns by the quaternion [x,y,z,w] (normalised here), then moves.
ff_affine ff_affine_compose(ff_vec3 position, const double rotation[4], ff_vec3 scale);
// Applies `inner` first.
ff_affine ff_affine_multiply(const ff_affine *outer, const ff_affine *inner);
void ff_affine_store(const ff_affine *m, float rows[3][4]);
bool ff_affine_equals(const ff_affine *a, const ff_affine *b);
double ff_affine_determinant(const ff_affine *m);
// False if the matrix is singular.
bool ff_affine_invert(const ff_affine *m, ff_affine *inverse);

static inline bool ff_box_is_empty(const ff_box *box) {
    return !(box->min.x <= box->max.x);
}

static inline void ff_box_add_point(ff_box *box, ff_vec3 point) {
    for (int axis = 0; axis < 3; axis++) {
        box->min.at[axis] = FF_MIN(point.at[axis], box->min.at[axis]);
        box->max.at[axis] = FF_MAX(point.at[axis], box->max.at[axis]);
    }
}

static inline ff_vec3 ff_box_centre(const ff_box *box) {
    return ff_scale(ff_add(box->min, box->max), 0.5);
}

// Bits 0, 1 and 2 of `corner` choose the maximum on x, y and z.
static inline ff_vec3 ff_box_corner(const ff_box *box, int corner) {
    return FF_VEC3(corner & 1 ? box->max.x : box->min.x, corner & 2 ? box->max.y : box->min.y,
                   corner & 4 ? box->max.z : box->min.z);
}

void ff_box_add_box(ff_box *box, const ff_box *other);
// The box around the transformed box.
ff_box ff_box_transform(const ff_box *box, const ff_affine *m);

static inline float ff_srgb_to_linear(float value) {
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

static inline float ff_linear_to_srgb(float value) {
    return value <= 0.0031308F ? value * 12.92F : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
}
