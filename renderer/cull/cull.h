// Finds what a frustum may see. Culling is conservative and keeps the order of what is left, so
// the picture is the same at every level.
#pragma once

#include "renderer/cull/draw_list.h"
#include "renderer/prepare/plan.h"
#include "renderer/cull/sieve.h"

typedef enum {
    FF_CULL_ITEMS,     // by frustum; only very large meshes are split. For GPUs.
    FF_CULL_CLUSTERS,  // by frustum and by the cone of their normals
    FF_CULL_TRIANGLES, // also through the sieve, where it can run. For software rendering.
    FF_CULL_RANKED     // as FF_CULL_CLUSTERS, and readies ff_culler_ranked. Needs `numbered`.
} ff_cull_level;

typedef struct {
    const ff_stage *stage;
    const ff_plan *plan;
    const ff_projection *projection;
    ff_cull_level level;
    bool casters;  // only what casts shadows, whichever way it faces
    bool elements; // every command is a run of its mesh's indices, with its own `first_element`
    bool numbered; // every triangle that is drawn gets a number of its own; there are no layers
    bool objects;  // fill the list's `objects`
    float margin;  // pixels by which what is drawn may outgrow its triangles
    uint32_t layer;
} ff_cull_query;

// Working memory. Starts as {0}.
typedef struct {
    FF_ARRAY(struct ff_candidate) candidates;
    FF_ARRAY(struct ff_piece) pieces;
    FF_ARRAY(uint32_t) order;
    ff_depth_map sieve;
    bool sieved; // `sieve` holds the last query's depths
} ff_culler;

// Adds to the list, unsorted. False if there is no memory.
bool ff_cull(ff_culler *culler, const ff_cull_query *query, ff_draw_list *list);

// A cluster that the last query left.
typedef struct {
    const ff_seen_mesh *seen;
    const ff_cluster *cluster;
    uint32_t batch;
    uint32_t instance;     // in the list
    uint32_t first_number; // of its triangles
} ff_ranked_cluster;

// The nearest has the rank 0, and there are `pieces.count`.
ff_ranked_cluster ff_culler_ranked(const ff_culler *culler, size_t rank);
void ff_culler_free(ff_culler *culler);
