#include "renderer/views/lens.h"

enum { K1, K2, P1, P2, K3, COEFFICIENTS };

// A point at depth 1 after distortion, and the symmetric matrix of its derivatives.
typedef struct {
    double x, y;
    double xx, xy, yy;
} distorted;

static distorted distort(const double k[COEFFICIENTS], double x, double y) {
    double r2 = x * x + y * y;
    double gain = 1 + r2 * (k[K1] + r2 * (k[K2] + r2 * k[K3]));
    double slope = 2 * k[K1] + r2 * (4 * k[K2] + r2 * 6 * k[K3]);
    return (distorted){.x = x * gain + 2 * k[P1] * x * y + k[P2] * (r2 + 2 * x * x),
                       .y = y * gain + 2 * k[P2] * x * y + k[P1] * (r2 + 2 * y * y),
                       .xx = gain + x * x * slope + 2 * k[P1] * y + 6 * k[P2] * x,
                       .xy = x * y * slope + 2 * k[P1] * x + 2 * k[P2] * y,
                       .yy = gain + y * y * slope + 2 * k[P2] * x + 6 * k[P1] * y};
}

// The last squared radius, in small steps, up to which the distorted radius still grows.
static double find_fold(const double k[COEFFICIENTS]) {
    const double least = 1e-4;
    const double most = 1e4;
    const double growth = 1.01;
    double r2 = least;
    while (r2 < most) {
        double next = r2 * growth;
        if (1 + next * (3 * k[K1] + next * (5 * k[K2] + next * 7 * k[K3])) <= 0) {
            break;
        }
        r2 = next;
    }
    return r2;
}

void ff_lens_set_distortion(ff_lens *lens, const double coefficients[COEFFICIENTS]) {
    for (int at = 0; at < COEFFICIENTS; at++) {
        lens->distortion[at] = coefficients[at];
        lens->distorted |= coefficients[at] != 0;
    }
    lens->fold = lens->distorted ? find_fold(coefficients) : 0;
}

// Newton's method from the centre. A step is halved until it stays inside the fold and helps.
static bool undistort(const ff_lens *lens, double goal_x, double goal_y, ff_vec3 *direction) {
    enum { MOST_TRIES = 60 };
    const double squared_tolerance = 1e-20;
    distorted here = distort(lens->distortion, 0, 0);
    double miss = goal_x * goal_x + goal_y * goal_y;
    double share = 1;
    *direction = FF_VEC3(0, 0, 1);
    for (int tries = 0; tries < MOST_TRIES && miss > squared_tolerance; tries++) {
        double dx = goal_x - here.x;
        double dy = goal_y - here.y;
        double step = share / (here.xx * here.yy - here.xy * here.xy);
        double x = direction->x + step * (here.yy * dx - here.xy * dy);
        double y = direction->y + step * (here.xx * dy - here.xy * dx);
        distorted there = distort(lens->distortion, x, y);
        double new_miss =
            (goal_x - there.x) * (goal_x - there.x) + (goal_y - there.y) * (goal_y - there.y);
        if (new_miss < miss && x * x + y * y < lens->fold &&
            there.xx * there.yy > there.xy * there.xy) {
            *direction = FF_VEC3(x, y, 1);
            here = there;
            miss = new_miss;
            share = 1;
        } else {
            share /= 2;
        }
    }
    return miss <= squared_tolerance;
}

// Usenko, Demmel and Cremers, "The Double Sphere Camera Model".
static bool fisheye_ray(const ff_lens *lens, double x, double y, ff_vec3 *direction) {
    double r2 = x * x + y * y;
    double alpha = lens->alpha;
    double z = (1 - alpha * alpha * r2) / (alpha * sqrt(1 - (2 * alpha - 1) * r2) + 1 - alpha);
    double scale = (z * lens->xi + sqrt(z * z + (1 - lens->xi * lens->xi) * r2)) / (z * z + r2);
    *direction = FF_VEC3(scale * x, scale * y, scale * z - lens->xi);
    return isfinite(scale) && scale > 0;
}

static bool fisheye_project(const ff_lens *lens, ff_vec3 point, double place[2]) {
    double alpha = lens->alpha;
    ff_vec3 shifted = FF_VEC3(point.x, point.y, point.z + lens->xi * ff_length(point));
    double divisor = alpha * ff_length(shifted) + (1 - alpha) * shifted.z;
    place[0] = point.x / divisor;
    place[1] = point.y / divisor;
    return divisor > 0 && (1 - alpha) * ff_length(shifted) + alpha * shifted.z >= 0;
}

bool ff_lens_ray(const ff_lens *lens, double x, double y, ff_ray *ray) {
    x = (x - lens->intrinsics.cx) / lens->intrinsics.fx;
    y = (y - lens->intrinsics.cy) / lens->intrinsics.fy;
    *ray = (ff_ray){.direction = FF_VEC3(x, y, 1)};
    switch (lens->type) {
    case FF_LENS_ORTHOGRAPHIC:
        *ray = (ff_ray){FF_VEC3(x, y, 0), FF_VEC3(0, 0, 1)};
        return true;
    case FF_LENS_FISHEYE:
        return fisheye_ray(lens, x, y, &ray->direction);
    case FF_LENS_EQUIRECTANGULAR:
        ray->direction = FF_VEC3(sin(x) * cos(y), sin(y), cos(x) * cos(y));
        return true;
    default:
        return !lens->distorted || undistort(lens, x, y, &ray->direction);
    }
}

static bool perspective_project(const ff_lens *lens, ff_vec3 point, double place[2]) {
    double x = point.x / point.z;
    double y = point.y / point.z;
    distorted moved = lens->distorted ? distort(lens->distortion, x, y) : (distorted){x, y};
    place[0] = moved.x;
    place[1] = moved.y;
    return point.z > 0 && (!lens->distorted || x * x + y * y < lens->fold);
}

bool ff_lens_project(const ff_lens *lens, ff_vec3 point, double pixel[2]) {
    double place[2] = {point.x, point.y};
    bool imaged = true;
    if (lens->type == FF_LENS_PERSPECTIVE) {
        imaged = perspective_project(lens, point, place);
    } else if (lens->type == FF_LENS_FISHEYE) {
        imaged = fisheye_project(lens, point, place);
    } else if (lens->type == FF_LENS_EQUIRECTANGULAR) {
        place[0] = atan2(point.x, point.z);
        place[1] = atan2(point.y, hypot(point.x, point.z));
    }
    pixel[0] = lens->intrinsics.fx * place[0] + lens->intrinsics.cx;
    pixel[1] = lens->intrinsics.fy * place[1] + lens->intrinsics.cy;
    return imaged;
}
