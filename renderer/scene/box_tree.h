// The box around many boxes, kept up to date as single ones change.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/base/maths.h"

// Starts as {0}; release it with free(tree.boxes.items).
typedef struct {
    FF_ARRAY(ff_box) boxes; // box n is around 2n and 2n + 1; the second half are the leaves
    size_t leaves;
} ff_box_tree;

// Makes room for leaves. Fill them all through ff_box_tree_leaf, then call ff_box_tree_build.
bool ff_box_tree_resize(ff_box_tree *tree, size_t leaves);
void ff_box_tree_build(ff_box_tree *tree);
// Call after changing one leaf.
void ff_box_tree_refit(ff_box_tree *tree, size_t leaf);

static inline ff_box *ff_box_tree_leaf(const ff_box_tree *tree, size_t leaf) {
    return &tree->boxes.items[tree->leaves + leaf];
}

static inline ff_box ff_box_tree_root(const ff_box_tree *tree) {
    return tree->leaves ? tree->boxes.items[1] : FF_EMPTY_BOX;
}
