// A triangle as the sieve rasterises it.
#pragma once

#include "renderer/cull/sieve.h"

// The rounding of an area or a gradient, as a share of the products that it is made from.
#define FF_PRODUCT_SLACK 5e-7F

// Each function is value = x * [0] + y * [1] + [2], with (x, y) counted from (left, top).
typedef struct {
    int32_t left, top, right, bottom; // inclusive, and within the picture
    float edges[3][3];                // positive inside; 1 is a pixel, sideways or upwards
    float depth[3];
    float outer; // it may cover a pixel whose edges are all at least this
    float inner; // and surely covers it if they are above this
    float depth_slack;
    float depth_limit; // no part of it is nearer
} ff_sieve_triangle;

// Sets up a triangle that crosses the near plane or reaches far outside the picture, in doubles
// and without dividing its corners. False if it cannot show.
bool ff_sieve_set_up_large(const ff_depth_map *map, const ff_seen_mesh *seen, size_t triangle,
                           ff_sieve_triangle *result);
