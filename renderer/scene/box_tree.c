#include "renderer/scene/box_tree.h"

bool ff_box_tree_resize(ff_box_tree *tree, size_t leaves) {
    if (!ff_array_reserve(&tree->boxes, 2 * leaves)) {
        return false;
    }
    tree->leaves = leaves;
    return true;
}

// An empty box is FF_EMPTY_BOX here, so it needs no test.
static inline ff_box around_both(ff_box a, const ff_box *b) {
    return (ff_box){
        FF_VEC3(FF_MIN(a.min.x, b->min.x), FF_MIN(a.min.y, b->min.y), FF_MIN(a.min.z, b->min.z)),
        FF_VEC3(FF_MAX(a.max.x, b->max.x), FF_MAX(a.max.y, b->max.y), FF_MAX(a.max.z, b->max.z))};
}

void ff_box_tree_build(ff_box_tree *tree) {
    ff_box *boxes = tree->boxes.items;
    for (size_t after = tree->leaves; after > 1; after--) {
        boxes[after - 1] = around_both(boxes[2 * after - 2], &boxes[2 * after - 1]);
    }
}

// It goes all the way up, as a test for an unchanged box costs more than it saves.
void ff_box_tree_refit(ff_box_tree *tree, size_t leaf) {
    ff_box *boxes = tree->boxes.items;
    ff_box box = boxes[tree->leaves + leaf];
    for (size_t at = tree->leaves + leaf; at > 1; at /= 2) {
        boxes[at / 2] = box = around_both(box, &boxes[at ^ 1]);
    }
}
