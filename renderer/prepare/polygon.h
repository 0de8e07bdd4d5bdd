// A convex polygon that planes cut down.
#pragma once

#include "protocol/base/maths.h"

enum { FF_POLYGON_CORNERS = 16 }; // a quad may be clipped six times

typedef struct {
    ff_vec3 corners[FF_POLYGON_CORNERS];
    int count;
} ff_polygon;

// It starts from the corner that is kept, so that polygons which share an edge round it alike.
static inline ff_vec3 ff_edge_crossing(ff_vec3 kept, double kept_side, ff_vec3 cut,
                                       double cut_side) {
    return ff_add(kept, ff_scale(ff_subtract(cut, kept), kept_side / (kept_side - cut_side)));
}

// Keeps the part where dot(normal, point) + offset is not negative.
static inline void ff_polygon_clip(ff_polygon *shape, ff_vec3 normal, double offset) {
    ff_vec3 kept[FF_POLYGON_CORNERS];
    int count = 0;
    for (int at = 0; at < shape->count && count + 2 <= FF_POLYGON_CORNERS; at++) {
        ff_vec3 from = shape->corners[at];
        ff_vec3 to = shape->corners[at + 1 < shape->count ? at + 1 : 0];
        double from_side = ff_dot(normal, from) + offset;
        double to_side = ff_dot(normal, to) + offset;
        if (from_side >= 0) {
            kept[count++] = from;
        }
        if ((from_side >= 0) != (to_side >= 0)) {
            kept[count++] = from_side >= 0 ? ff_edge_crossing(from, from_side, to, to_side)
                                           : ff_edge_crossing(to, to_side, from, from_side);
        }
    }
    for (shape->count = 0; shape->count < count; shape->count++) {
        shape->corners[shape->count] = kept[shape->count];
    }
}
