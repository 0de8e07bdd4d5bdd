#include "renderer/prepare/item_tree.h"

#include <stdlib.h>
#include <string.h>

enum { LEAF_ITEMS = 4, CURVE_BITS = 10, DEEPEST = 32, MOST_FRONT_A_MOVE = 4 };

// The items of a leaf are those of the order from `first` up to `end`.
typedef struct {
    size_t first, end;
} run;

static run run_of(const ff_item_tree *tree, size_t node) {
    size_t first = FF_MIN((node - tree->leaves) * LEAF_ITEMS, tree->order.count);
    return (run){first, FF_MIN(first + LEAF_ITEMS, tree->order.count)};
}

static void add_summary(ff_item_summary *sum, const ff_item_summary *part) {
    ff_box_add_box(&sum->bounds, &part->bounds);
    ff_box_add_box(&sum->casters, &part->casters);
    if (part->largest_size > sum->largest_size ||
        (part->largest_size == sum->largest_size && part->largest < sum->largest)) {
        sum->largest_size = part->largest_size;
        sum->largest = part->largest;
    }
}

// With `compare`, false if it was so already.
static bool summarise(ff_item_tree *tree, const ff_stage *stage, size_t node, bool compare) {
    ff_item_summary sum = {FF_EMPTY_BOX, FF_EMPTY_BOX};
    if (node < tree->leaves) {
        sum = tree->nodes.items[2 * node];
        add_summary(&sum, &tree->nodes.items[2 * node + 1]);
    }
    for (run items = node < tree->leaves ? (run){0} : run_of(tree, node);
         items.first < items.end;) {
        uint32_t index = tree->order.items[items.first++].index;
        const ff_item *item = &stage->items.items[index];
        ff_item_summary own = {item->bounds, FF_EMPTY_BOX};
        if (ff_item_casts_shadows(item)) {
            own = (ff_item_summary){item->bounds, item->bounds,
                                    ff_length(ff_subtract(item->bounds.max, item->bounds.min)),
                                    index};
        }
        add_summary(&sum, &own);
    }
    ff_item_summary *held = &tree->nodes.items[node];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are what is meant
    bool same = compare && memcmp(held, &sum, offsetof(ff_item_summary, largest)) == 0 &&
                held->largest == sum.largest;
    *held = sum;
    return !same;
}

// Puts two zeros between each of ten bits and the next.
static uint32_t spread_bits(uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000FF;
    bits = (bits | bits << 8) & 0x0300F00F;
    bits = (bits | bits << 4) & 0x030C30C3;
    return (bits | bits << 2) & 0x09249249;
}

static ff_vec3 centre_of(const ff_item *item) {
    return ff_box_is_empty(&item->bounds) ? ff_affine_column(&item->to_world, 3)
                                          : ff_box_centre(&item->bounds);
}

// Along a Z-order curve through the cube around their centres.
static bool order_items(ff_item_tree *tree, const ff_stage *stage) {
    ff_box centres = FF_EMPTY_BOX;
    for (size_t at = 0; at < stage->items.count; at++) {
        ff_box_add_point(&centres, centre_of(&stage->items.items[at]));
    }
    ff_vec3 sides = ff_subtract(centres.max, centres.min);
    const double last = (1 << CURVE_BITS) - 1;
    double scale = last / fmax(sides.x, fmax(sides.y, sides.z));
    tree->order.count = stage->items.count;
    for (uint32_t at = 0; at < stage->items.count; at++) {
        ff_vec3 cell =
            ff_scale(ff_subtract(centre_of(&stage->items.items[at]), centres.min), scale);
        uint32_t key = 0;
        for (int axis = 0; axis < 3; axis++) {
            key |= spread_bits((uint32_t)FF_CLAMP(cell.at[axis], 0, last)) << axis;
        }
        tree->order.items[at] = (ff_keyed){key, at};
    }
    return ff_sort_keyed(&tree->order);
}

bool ff_item_tree_build(ff_item_tree *tree, const ff_stage *stage) {
    size_t count = stage->items.count;
    for (tree->leaves = 1; tree->leaves * LEAF_ITEMS < count;) {
        tree->leaves *= 2;
    }
    tree->moved = tree->front = 0;
    if (!ff_array_reserve(&tree->nodes, 2 * tree->leaves) ||
        !ff_array_reserve(&tree->order, count) || !ff_array_reserve(&tree->leaf_of, count) ||
        !order_items(tree, stage)) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        tree->leaf_of.items[tree->order.items[at].index] =
            (uint32_t)(tree->leaves + at / LEAF_ITEMS);
    }
    for (size_t node = 2 * tree->leaves - 1; node > 0; node--) {
        summarise(tree, stage, node, false);
    }
    return true;
}

static void summarise_upwards(ff_item_tree *tree, const ff_stage *stage, size_t node) {
    while (node > 0 && summarise(tree, stage, node, true)) {
        node /= 2;
    }
}

// Swaps an item with the first that is past the front, which then includes it.
static void bring_to_front(ff_item_tree *tree, const ff_stage *stage, uint32_t item) {
    uint32_t leaf = tree->leaf_of.items[item];
    ff_keyed *order = tree->order.items;
    size_t at = run_of(tree, leaf).first;
    while (order[at].index != item) {
        at++;
    }
    if (at >= tree->front) {
        order[at].index = order[tree->front].index;
        tree->leaf_of.items[order[at].index] = leaf;
        order[tree->front].index = item;
        tree->leaf_of.items[item] = (uint32_t)(tree->leaves + tree->front++ / LEAF_ITEMS);
        summarise_upwards(tree, stage, leaf);
    }
}

// The same items tend to move again. At the front of the order they share one way to the root, so
// the still ones cost nothing however many they are.
static void move_unsearched(ff_item_tree *tree, const ff_stage *stage, const ff_move *moves,
                            size_t count, size_t moved) {
    if (tree->front > MOST_FRONT_A_MOVE * moved) {
        tree->front = 0;
    }
    for (const ff_move *move = moves; move < moves + count; move++) {
        for (uint32_t item = move->first; item < move->first + move->count; item++) {
            bring_to_front(tree, stage, item);
        }
    }
    size_t last = tree->leaves + (FF_MAX(tree->front, 1) - 1) / LEAF_ITEMS;
    for (size_t first = tree->leaves; first > 0; first /= 2, last /= 2) {
        for (size_t node = first; node <= last; node++) {
            summarise(tree, stage, node, false);
        }
    }
}

bool ff_item_tree_move(ff_item_tree *tree, const ff_stage *stage, const ff_move *moves,
                       size_t count) {
    size_t moved = 0;
    for (size_t at = 0; at < count; at++) {
        moved += moves[at].count;
    }
    if (tree->unsearched) {
        move_unsearched(tree, stage, moves, count, moved);
        return true;
    }
    tree->moved += moved;
    // Moves loosen it. Building it anew after so many costs each of them little.
    if (tree->moved > stage->items.count / 4) {
        return ff_item_tree_build(tree, stage);
    }
    for (const ff_move *move = moves; move < moves + count; move++) {
        for (uint32_t item = move->first; item < move->first + move->count; item++) {
            summarise_upwards(tree, stage, tree->leaf_of.items[item]);
        }
    }
    return true;
}

void ff_item_tree_free(ff_item_tree *tree) {
    free(tree->nodes.items);
    free(tree->order.items);
    free(tree->leaf_of.items);
    *tree = (ff_item_tree){0};
}

ff_box ff_item_tree_bounds_without(const ff_item_tree *tree, const ff_stage *stage, uint32_t item) {
    ff_box bounds = FF_EMPTY_BOX;
    size_t node = tree->leaf_of.items[item];
    for (run items = run_of(tree, node); items.first < items.end; items.first++) {
        uint32_t other = tree->order.items[items.first].index;
        if (other != item) {
            ff_box_add_box(&bounds, &stage->items.items[other].bounds);
        }
    }
    for (; node > 1; node /= 2) {
        ff_box_add_box(&bounds, &tree->nodes.items[node ^ 1].bounds);
    }
    return bounds;
}

// Drops from `planes` those that the box is wholly inside. False if it is outside.
static bool may_be_inside(const ff_volume *volume, const ff_box *box, uint32_t *planes) {
    if (ff_box_is_empty(box)) {
        return false;
    }
    for (uint32_t left = *planes; left; left &= left - 1) {
        const double *plane = volume->planes[__builtin_ctz(left)];
        if (ff_farthest_along(plane, box->min, box->max) < 0) {
            return false;
        }
        const double opposite[4] = {-plane[0], -plane[1], -plane[2], -plane[3]};
        *planes &= ff_farthest_along(opposite, box->min, box->max) <= 0 ? ~(left & -left) : ~0U;
    }
    return true;
}

static bool add_leaf(const ff_item_tree *tree, const ff_item_query *query, run items,
                     uint32_t planes, ff_keyed_list *found) {
    if (!ff_array_reserve(found, found->count + LEAF_ITEMS)) {
        return false;
    }
    for (; items.first < items.end; items.first++) {
        uint32_t index = tree->order.items[items.first].index;
        const ff_item *item = &query->stage->items.items[index];
        ff_item_place place = query->batches->places.items[index];
        uint32_t own = planes;
        if (place.batch != FF_NO_INDEX && (!query->casters || item->object->cast_shadows) &&
            (planes == 0 || may_be_inside(&query->volume, &item->bounds, &own))) {
            found->items[found->count++] = (ff_keyed){place.rank, index};
        }
    }
    return true;
}

size_t ff_item_tree_find(const ff_item_tree *tree, const ff_item_query *query,
                         ff_keyed_list *found) {
    struct {
        uint32_t node, planes;
    } stack[DEEPEST] = {{1, (1U << FF_VOLUME_PLANES) - 1}};
    size_t tested = 0;
    found->count = 0;
    for (int depth = 1; depth > 0; tested++) {
        uint32_t node = stack[--depth].node;
        uint32_t planes = stack[depth].planes;
        const ff_item_summary *summary = &tree->nodes.items[node];
        if (!may_be_inside(&query->volume, query->casters ? &summary->casters : &summary->bounds,
                           &planes)) {
            continue;
        }
        for (uint32_t child = 0; node < tree->leaves && child < 2; child++) {
            stack[depth].node = 2 * node + child;
            stack[depth++].planes = planes;
        }
        if (node >= tree->leaves && !add_leaf(tree, query, run_of(tree, node), planes, found)) {
            return 0;
        }
    }
    return ff_sort_keyed(found) ? tested : 0;
}
