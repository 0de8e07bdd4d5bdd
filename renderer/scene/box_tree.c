#include "renderer/scene/box_tree.h"

bool ff_box_tree_resize(ff_box_tree *tree, size_t leaves) {
    if (!ff_array_reserve(&tree->boxes, 2 * leaves)) {
        return false;
    }
    tree->leaves = leaves;
    return true;
}

static ff_box around_children(const ff_box_tree *tree, size_t at) {
    ff_box box = tree->boxes.items[2 * at];
    ff_box_add_box(&box, &tree->boxes.items[2 * at + 1]);
    return box;
}

void ff_box_tree_build(ff_box_tree *tree) {
    for (size_t after = tree->leaves; after > 1; after--) {
        tree->boxes.items[after - 1] = around_children(tree, after - 1);
    }
}

static bool same_box(const ff_box *a, const ff_box *b) {
    for (int axis = 0; axis < 3; axis++) {
        if (a->min.at[axis] != b->min.at[axis] || a->max.at[axis] != b->max.at[axis]) {
            return false;
        }
    }
    return true;
}

void ff_box_tree_refit(ff_box_tree *tree, size_t leaf) {
    for (size_t at = (tree->leaves + leaf) / 2; at > 0; at /= 2) {
        ff_box box = around_children(tree, at);
        if (same_box(&box, &tree->boxes.items[at])) {
            return;
        }
        tree->boxes.items[at] = box;
    }
}
