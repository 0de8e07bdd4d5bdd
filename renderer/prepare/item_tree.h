// A hierarchy of boxes over a stage's items, which finds those in a volume without a look at the
// rest. No answer depends on its shape, which depends on what has moved since it was built.
#pragma once

#include "renderer/prepare/batches.h"
#include "renderer/prepare/sort.h"
#include "renderer/prepare/volume.h"

// What lies under a node.
typedef struct {
    ff_box bounds;
    ff_box casters;
    double largest_size; // the diagonal of the largest caster; 0 if there is none
    uint32_t largest;    // the first item of that size
} ff_item_summary;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_item_summary) nodes; // node n is over 2n and 2n + 1; the second half are the leaves
    size_t leaves;                   // a power of two
    ff_keyed_list order;        // items, neighbours in space together; a leaf has a run of them
    FF_ARRAY(uint32_t) leaf_of; // each item's node
    size_t moved;               // items, since it was built
    bool unsearched;            // set it if only the summaries are read; moves then cost less
    size_t front;               // if so, these many at the start of the order have moved lately
} ff_item_tree;

// Both are false if there is no memory.
bool ff_item_tree_build(ff_item_tree *tree, const ff_stage *stage);
// Follows moves of the stage that it was built for.
bool ff_item_tree_move(ff_item_tree *tree, const ff_stage *stage, const ff_move *moves,
                       size_t count);
void ff_item_tree_free(ff_item_tree *tree);

static inline const ff_item_summary *ff_item_tree_root(const ff_item_tree *tree) {
    return &tree->nodes.items[1];
}

// Around all items but one.
ff_box ff_item_tree_bounds_without(const ff_item_tree *tree, const ff_stage *stage, uint32_t item);

typedef struct {
    const ff_stage *stage;
    const ff_batches *batches;
    ff_volume volume; // in the world
    bool casters;     // only those that cast shadows
} ff_item_query;

// Sets `found` to the items that may be in the volume, keyed and sorted by their rank, and returns
// how many boxes it tested; 0 if there is no memory. Several threads may call it at once.
size_t ff_item_tree_find(const ff_item_tree *tree, const ff_item_query *query,
                         ff_keyed_list *found);
