#include "renderer/views/distortion.h"

#include <string.h>

enum { K1, K2, P1, P2, K3, K4, K5, K6, S1, S2, S3, S4, TAU_X, TAU_Y };
enum { MOST_TRIES = 60 };

static const double TOLERANCE = 1e-10;

// The radial gain at a squared radius, and its derivative by that.
typedef struct {
    double gain, slope, divisor;
} radial;

static radial radial_at(const double *k, double r2) {
    double divisor = 1 + r2 * (k[K4] + r2 * (k[K5] + r2 * k[K6]));
    double inverse = 1 / divisor;
    double gain = (1 + r2 * (k[K1] + r2 * (k[K2] + r2 * k[K3]))) * inverse;
    double above = k[K1] + r2 * (2 * k[K2] + r2 * 3 * k[K3]);
    double below = k[K4] + r2 * (2 * k[K5] + r2 * 3 * k[K6]);
    return (radial){gain, (above - gain * below) * inverse, divisor};
}

// A point at depth 1 after distortion, and the derivatives of its x and its y.
typedef struct {
    double x, y;
    double xx, xy, yx, yy;
} distorted;

static distorted distort(const double *k, double x, double y) {
    double r2 = x * x + y * y;
    radial at = radial_at(k, r2);
    double across = 2 * (x * at.slope + k[P2] + k[S1] + 2 * k[S2] * r2);
    double down = 2 * (y * at.slope + k[P1] + k[S3] + 2 * k[S4] * r2);
    double gain = at.gain + 2 * (k[P1] * y + k[P2] * x);
    return (distorted){.x = x * gain + r2 * (k[P2] + k[S1] + k[S2] * r2),
                       .y = y * gain + r2 * (k[P1] + k[S3] + k[S4] * r2),
                       .xx = gain + x * (across + 2 * k[P2]),
                       .xy = y * across + 2 * k[P1] * x,
                       .yx = x * down + 2 * k[P2] * y,
                       .yy = gain + y * (down + 2 * k[P1])};
}

// The last squared radius, in small steps, up to which the distorted radius still grows.
static double find_fold(const double *k) {
    const double least = 1e-4;
    const double most = 1e4;
    const double growth = 1.01;
    double r2 = least;
    while (r2 < most) {
        double next = r2 * growth;
        radial at = radial_at(k, next);
        if (!(at.divisor > 0 && at.gain + 2 * next * at.slope > 0)) {
            break;
        }
        r2 = next;
    }
    return r2;
}

// The sensor turns about x and then about y, and the optical axis keeps its place on it.
static ff_affine tilt_of(double about_x, double about_y) {
    ff_affine first = {
        {{1, 0, 0}, {0, cos(about_x), sin(about_x)}, {0, -sin(about_x), cos(about_x)}}};
    ff_affine second = {
        {{cos(about_y), 0, -sin(about_y)}, {0, 1, 0}, {sin(about_y), 0, cos(about_y)}}};
    ff_affine turn = ff_affine_multiply(&second, &first);
    ff_vec3 axis = ff_affine_column(&turn, 2);
    ff_affine centre = {{{axis.z, 0, -axis.x}, {0, axis.z, -axis.y}, {0, 0, 1}}};
    return ff_affine_multiply(&centre, &turn);
}

static bool apply_homography(const ff_affine *homography, double place[2]) {
    ff_vec3 moved = ff_affine_direction(homography, FF_VEC3(place[0], place[1], 1));
    place[0] = moved.x / moved.z;
    place[1] = moved.y / moved.z;
    return moved.z > 0;
}

ff_distortion ff_pinhole_distortion(const double terms[FF_DISTORTION_TERMS]) {
    ff_distortion model = {.fold = find_fold(terms), .tilt = tilt_of(terms[TAU_X], terms[TAU_Y])};
    memcpy(model.terms, terms, sizeof model.terms);
    ff_affine_invert(&model.tilt, &model.untilt);
    return model;
}

bool ff_pinhole_distort(const ff_distortion *model, double place[2]) {
    bool within = place[0] * place[0] + place[1] * place[1] < model->fold;
    distorted moved = distort(model->terms, place[0], place[1]);
    place[0] = moved.x;
    place[1] = moved.y;
    return apply_homography(&model->tilt, place) && within;
}

static double squared_miss(const double goal[2], distorted at) {
    return (goal[0] - at.x) * (goal[0] - at.x) + (goal[1] - at.y) * (goal[1] - at.y);
}

// Newton's method from the centre. A step is halved until it stays inside the fold and helps.
bool ff_pinhole_ray(const ff_distortion *model, double x, double y, ff_vec3 *direction) {
    double goal[2] = {x, y};
    *direction = FF_VEC3(0, 0, 1);
    if (!apply_homography(&model->untilt, goal)) {
        return false;
    }
    distorted here = {.xx = 1, .yy = 1};
    double miss = squared_miss(goal, here);
    double share = 1;
    for (int tries = 0; tries < MOST_TRIES && miss > TOLERANCE * TOLERANCE; tries++) {
        double dx = goal[0] - here.x;
        double dy = goal[1] - here.y;
        double step = share / (here.xx * here.yy - here.xy * here.yx);
        x = direction->x + step * (here.yy * dx - here.xy * dy);
        y = direction->y + step * (here.xx * dy - here.yx * dx);
        distorted there = distort(model->terms, x, y);
        if (squared_miss(goal, there) < miss && x * x + y * y < model->fold &&
            there.xx * there.yy > there.xy * there.yx) {
            *direction = FF_VEC3(x, y, 1);
            here = there;
            miss = squared_miss(goal, there);
            share = 1;
        } else {
            share /= 2;
        }
    }
    return miss <= TOLERANCE * TOLERANCE;
}

// How far from the centre a ray lands that is this far off the axis.
static double radius_at(const double *k, double angle) {
    double a2 = angle * angle;
    return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

static double radius_slope(const double *k, double angle) {
    double a2 = angle * angle;
    return 1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3])));
}

ff_distortion ff_fisheye_distortion(const double terms[4]) {
    enum { STEPS = 1800 };
    ff_distortion model = {{terms[0], terms[1], terms[2], terms[3]}};
    for (int step = 1; step <= STEPS && radius_slope(terms, M_PI * step / STEPS) > 0; step++) {
        model.fold = M_PI * step / STEPS;
    }
    return model;
}

bool ff_fisheye_project(const ff_distortion *model, ff_vec3 point, double place[2]) {
    double aside = hypot(point.x, point.y);
    double angle = atan2(aside, point.z);
    double scale = aside > 0 ? radius_at(model->terms, angle) / aside : 0;
    place[0] = point.x * scale;
    place[1] = point.y * scale;
    return angle < model->fold;
}

// Newton's method, which halves the angles still possible where a step would leave them.
bool ff_fisheye_ray(const ff_distortion *model, double x, double y, ff_vec3 *direction) {
    double radius = sqrt(x * x + y * y);
    if (!(radius < radius_at(model->terms, model->fold))) {
        return false;
    }
    double least = 0;
    double most = model->fold;
    double angle = fmin(radius, most);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        double excess = radius_at(model->terms, angle) - radius;
        if (fabs(excess) <= TOLERANCE) {
            break;
        }
        *(excess > 0 ? &most : &least) = angle;
        angle -= excess / radius_slope(model->terms, angle);
        angle = angle > least && angle < most ? angle : (least + most) / 2;
    }
    double scale = radius > 0 ? sin(angle) / radius : 0;
    *direction = FF_VEC3(x * scale, y * scale, cos(angle));
    return true;
}
