// Convex hulls with no more corners than a tolerance needs.
#pragma once

#include "clients/cli/capture/physics/bullet.h"
#include "protocol/base/buffer.h"

typedef FF_ARRAY(ff_vec3) ff_points;

typedef struct {
    ff_vec3 normal;
    double offset;
} ff_face;

// Starts as {0}.
typedef struct {
    ff_points corners;
    FF_ARRAY(ff_face) faces;
    bool failed; // for want of memory
} ff_hull;

// No point lies more than `tolerance` beyond a face. With INFINITY it is a quick estimate.
// There is at least one point. Free the hull even on failure.
bool ff_hull_build(ff_hull *hull, ff_point_list points, double tolerance);
void ff_hull_free(ff_hull *hull);

// How far a ray from within it goes before it leaves.
double ff_hull_exit(const ff_hull *hull, ff_vec3 from, ff_vec3 direction);

static inline ff_point_list ff_points_list(const ff_points *points) {
    return (ff_point_list){points->items, points->count};
}

// False if there is no memory.
static inline bool ff_points_add(ff_points *points, ff_vec3 point) {
    ff_vec3 *slot = ff_array_push(points);
    if (slot) {
        *slot = point;
    }
    return slot != NULL;
}
