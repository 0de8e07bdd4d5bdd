// Finds the clusters that a frustum may see. Culling is conservative, so it changes no pixel.
#pragma once

#include "renderer/cpu/lanes/gather.h"
#include "renderer/cpu/lanes/plane.h"
#include "renderer/cpu/raster/camera.h"
#include "renderer/cpu/raster/geometry.h"

// An item as the camera sees it.
typedef struct {
    float to_camera[3][4];
    const ff_batch *batch;
    uint32_t item;
    bool two_sided;
} ff_seen;

// A row of the transform that carries its normals to the camera's space, but for their length.
static inline ff_vec3 ff_normal_row(const ff_seen *seen, int row) {
    ff_vec3 cofactors = ff_cross(ff_vec3_of(seen->to_camera[(row + 1) % 3]),
                                 ff_vec3_of(seen->to_camera[(row + 2) % 3]));
    return ff_scale(cofactors, seen->batch->key.mirrored ? -1 : 1);
}

// A cluster of an item. Pieces are in the order of drawing that the batches give, and each of their
// triangles, lines or points has a number: 64 times the piece's place, plus its own. Of surfaces at
// equal depth the lowest number shows. The first piece is empty, so the number 0 is nothing.
typedef struct {
    uint32_t seen;
    uint32_t first_element; // in the mesh
    uint32_t cluster;
    float nearest;                    // no stored depth of it is greater
    int16_t left, top, right, bottom; // as in ff_area: the pixels that it may cover
} ff_piece_of_item;

enum { FF_NUMBER_BITS = 6 };
_Static_assert(1 << FF_NUMBER_BITS == FF_CLUSTER_TRIANGLES, "a number tells a cluster's triangle");

// Starts as {0}.
typedef struct {
    const ff_prepared *prepared;
    ff_frustum frustum;
    ff_affine to_camera;
    FF_ARRAY(ff_seen) seen; // the first stands for nothing
    FF_ARRAY(ff_piece_of_item) pieces;
    ff_keyed_list order; // the pieces: solid ones from near to far, then the others likewise
    uint32_t buckets;    // a bit for each that has a piece
    uint32_t features;   // of their batches
    bool visualized;
    uint64_t triangles;
    ff_keyed_list items;
} ff_visible;

typedef struct {
    const ff_geometry *geometry;
    const ff_frustum *frustum;
    float margin; // pixels by which what is drawn may lie off its triangles
    bool casters; // only what casts shadows, whichever way it faces
    ff_area area; // of the picture, to which it keeps; empty: all of it
} ff_cull_query;

// False if there is no memory. Several threads may call it at once.
bool ff_find_visible(ff_visible *visible, const ff_cull_query *query);
void ff_visible_free(ff_visible *visible);

static inline const ff_seen *ff_seen_of(const ff_visible *visible, uint32_t piece) {
    return &visible->seen.items[visible->pieces.items[piece].seen];
}

// The place in `seen`, and the element of its mesh, that each number stands for.
FF_INLINE void ff_identify(const ff_visible *visible, ints numbers, ints *seen, ints *elements) {
    lane_array pieces;
    spill(&pieces, numbers >> FF_NUMBER_BITS);
    const addresses from = addresses_of(visible->pieces.items, pieces.at, sizeof(ff_piece_of_item));
    floats pairs[2];
    gather_pairs(&from, 0, pairs);
    *seen = (ints)pairs[0];
    *elements = (ints)pairs[1] + (numbers & (FF_CLUSTER_TRIANGLES - 1));
}
