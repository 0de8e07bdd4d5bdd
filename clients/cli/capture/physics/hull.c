#include "clients/cli/capture/physics/hull.h"

#include <stdlib.h>

// A flat hull has no faces along its rim, which is found from so many directions instead.
enum { RIM_DIRECTIONS = 48, FLAT_FACES = 2, MOST_ROUNDS = 16 };

static ff_vec3 find_farthest(ff_point_list points, ff_vec3 direction) {
    ff_vec3 farthest = points.items[0];
    double most = ff_dot(farthest, direction);
    for (size_t at = 1; at < points.count; at++) {
        double reach = ff_dot(points.items[at], direction);
        if (reach > most) {
            most = reach;
            farthest = points.items[at];
        }
    }
    return farthest;
}

static void add_corner(ff_hull *hull, ff_vec3 point) {
    for (size_t at = 0; at < hull->corners.count; at++) {
        ff_vec3 known = hull->corners.items[at];
        if (known.x == point.x && known.y == point.y && known.z == point.z) {
            return;
        }
    }
    hull->failed |= !ff_points_add(&hull->corners, point);
}

static void add_face(void *context, ff_vec3 normal, double offset) {
    ff_hull *hull = context;
    ff_face *face = ff_array_push(&hull->faces);
    hull->failed |= !face;
    if (face) {
        *face = (ff_face){normal, offset};
    }
}

static void find_faces(ff_hull *hull) {
    hull->faces.count = 0;
    if (!hull->failed) {
        ff_visit_hull(ff_points_list(&hull->corners), add_face, hull);
    }
}

// Towards a box's corners, edges and faces, but askew, so that a box's own corners win every tie.
static void add_extremes(ff_hull *hull, ff_point_list points) {
    static const ff_vec3 askew = {{1e-6, 2e-6, 3e-6}};
    for (int x = -1; x <= 1; x++) {
        for (int y = -1; y <= 1; y++) {
            for (int z = -1; z <= 1; z++) {
                add_corner(hull, find_farthest(points, ff_add(FF_VEC3(x, y, z), askew)));
            }
        }
    }
}

static void add_rim(ff_hull *hull, ff_point_list points, ff_vec3 normal) {
    ff_vec3 across =
        ff_normalize(ff_cross(normal, fabs(normal.x) < 0.5 ? FF_VEC3(1, 0, 0) : FF_VEC3(0, 1, 0)));
    ff_vec3 along = ff_cross(normal, across);
    for (int step = 0; step < RIM_DIRECTIONS; step++) {
        double angle = 2 * M_PI * step / RIM_DIRECTIONS;
        ff_vec3 direction = ff_add(ff_scale(across, cos(angle)), ff_scale(along, sin(angle)));
        add_corner(hull, find_farthest(points, direction));
    }
}

static bool lies_beyond(const ff_face *face, ff_vec3 point, double tolerance) {
    return ff_dot(face->normal, point) > face->offset + tolerance;
}

// `outside` may be what `points` lists.
static void keep_outside(ff_hull *hull, ff_point_list points, double tolerance,
                         ff_points *outside) {
    outside->count = 0;
    for (size_t at = 0; at < points.count; at++) {
        size_t face = 0;
        while (face < hull->faces.count &&
               !lies_beyond(&hull->faces.items[face], points.items[at], tolerance)) {
            face++;
        }
        hull->failed |= face < hull->faces.count && !ff_points_add(outside, points.items[at]);
    }
}

// Each round adds the farthest point beyond each face.
static void refine(ff_hull *hull, ff_point_list points, double tolerance) {
    ff_points outside = {0};
    keep_outside(hull, points, tolerance, &outside);
    for (int round = 0; outside.count && round < MOST_ROUNDS && !hull->failed; round++) {
        for (size_t at = 0; at < hull->faces.count; at++) {
            const ff_face *face = &hull->faces.items[at];
            ff_vec3 farthest = find_farthest(ff_points_list(&outside), face->normal);
            if (lies_beyond(face, farthest, tolerance)) {
                add_corner(hull, farthest);
            }
        }
        find_faces(hull);
        keep_outside(hull, ff_points_list(&outside), tolerance, &outside);
    }
    free(outside.items);
}

bool ff_hull_build(ff_hull *hull, ff_point_list points, double tolerance) {
    add_extremes(hull, points);
    find_faces(hull);
    if (isfinite(tolerance) && hull->faces.count && hull->faces.count <= FLAT_FACES) {
        add_rim(hull, points, hull->faces.items->normal);
        find_faces(hull);
    }
    if (isfinite(tolerance)) {
        refine(hull, points, tolerance);
    }
    return !hull->failed;
}

void ff_hull_free(ff_hull *hull) {
    free(hull->corners.items);
    free(hull->faces.items);
    *hull = (ff_hull){0};
}

double ff_hull_exit(const ff_hull *hull, ff_vec3 from, ff_vec3 direction) {
    double nearest = INFINITY;
    for (size_t at = 0; at < hull->faces.count; at++) {
        const ff_face *face = &hull->faces.items[at];
        double rate = ff_dot(face->normal, direction);
        if (rate > 0) {
            nearest = fmin(nearest, (face->offset - ff_dot(face->normal, from)) / rate);
        }
    }
    return isfinite(nearest) ? fmax(nearest, 0) : 0;
}
