#include "protocol/pack/splats.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 4096 };
static const double BODY_REACH = 2;     // standard deviations of a splat that the bounds take in
static const double OUTER_SHARE = 0.05; // of the splats, on each side of the core
static const double CORE_MARGIN = 0.25; // of its longest side

ff_splat_tree ff_splat_tree_of(uint32_t splat_count) {
    ff_splat_tree tree = {0};
    for (uint64_t count = splat_count; tree.levels < 2 || count > 1; tree.levels++) {
        count = (count + FF_SPLAT_BRANCHES - 1) / FF_SPLAT_BRANCHES;
        tree.starts[tree.levels + 1] = tree.starts[tree.levels] + (uint32_t)count;
    }
    return tree;
}

ff_box ff_whole_splat_bounds(const ff_mesh *mesh, const ff_affine *transform) {
    const ff_splat_tree tree = ff_splat_tree_of(mesh->vertex_count);
    const ff_splat_box *all = &mesh->splats->boxes[tree.starts[tree.levels - 1]];
    return ff_box_transform(&(ff_box){ff_vec3_of(all->min), ff_vec3_of(all->max)}, transform);
}

ff_affine ff_splat_frame(const ff_mesh *mesh, uint32_t index) {
    const float *turn = mesh->splats->shapes[index].rotation;
    return ff_affine_compose(ff_vec3_of(mesh->positions + 3 * (size_t)index),
                             (const double[]){turn[0], turn[1], turn[2], turn[3]},
                             FF_VEC3(1, 1, 1));
}

static ff_box box_of(const ff_mesh *mesh, uint32_t index, double deviations) {
    const ff_affine frame = ff_splat_frame(mesh, index);
    const float *size = mesh->splats->shapes[index].size;
    ff_box box;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = frame.rows[axis];
        double reach =
            deviations * ff_length(FF_VEC3(row[0] * size[0], row[1] * size[1], row[2] * size[2]));
        box.min.at[axis] = row[3] - reach;
        box.max.at[axis] = row[3] + reach;
    }
    return box;
}

static void fill_tree(const ff_mesh *mesh, const ff_splat_tree *tree, ff_splat_box *boxes) {
    for (uint32_t level = 0; level < tree->levels; level++) {
        const uint32_t below = level ? tree->starts[level - 1] : 0;
        const size_t count = level ? tree->starts[level] - below : mesh->vertex_count;
        for (size_t first = 0; first < count; first += FF_SPLAT_BRANCHES) {
            ff_box around = FF_EMPTY_BOX;
            for (size_t at = first; at < FF_MIN(first + FF_SPLAT_BRANCHES, count); at++) {
                ff_box part = level ? (ff_box){ff_vec3_of(boxes[below + at].min),
                                               ff_vec3_of(boxes[below + at].max)}
                                    : box_of(mesh, (uint32_t)at, FF_SPLAT_REACH);
                ff_box_add_box(&around, &part);
            }
            ff_splat_box *box = &boxes[tree->starts[level] + first / FF_SPLAT_BRANCHES];
            ff_vec3_store(around.min, box->min);
            ff_vec3_store(around.max, box->max);
        }
    }
}

static int compare_numbers(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

// What holds most splats, by a sample of them.
static ff_box find_core(const ff_mesh *mesh) {
    const size_t count = FF_MIN(mesh->vertex_count, MOST_SAMPLES);
    const size_t outer = (size_t)(OUTER_SHARE * (double)count);
    ff_box core;
    for (int axis = 0; axis < 3; axis++) {
        double lows[MOST_SAMPLES];
        double highs[MOST_SAMPLES];
        for (size_t at = 0; at < count; at++) {
            ff_box box = box_of(mesh, (uint32_t)(at * mesh->vertex_count / count), BODY_REACH);
            lows[at] = box.min.at[axis];
            highs[at] = box.max.at[axis];
        }
        qsort(lows, count, sizeof *lows, compare_numbers);
        qsort(highs, count, sizeof *highs, compare_numbers);
        core.min.at[axis] = lows[outer];
        core.max.at[axis] = highs[count - 1 - outer];
    }
    return core;
}

static ff_box find_bounds(const ff_mesh *mesh) {
    const ff_box core = find_core(mesh);
    const ff_vec3 sides = ff_subtract(core.max, core.min);
    const double margin = CORE_MARGIN * fmax(sides.x, fmax(sides.y, sides.z));
    ff_box bounds = core;
    for (uint32_t at = 0; at < mesh->vertex_count; at++) {
        const ff_box box = box_of(mesh, at, BODY_REACH);
        bool close = true;
        for (int axis = 0; axis < 3; axis++) {
            close &= box.min.at[axis] >= core.min.at[axis] - margin &&
                     box.max.at[axis] <= core.max.at[axis] + margin;
        }
        if (close) {
            ff_box_add_box(&bounds, &box);
        }
    }
    return bounds;
}

bool ff_splats_prepare(ff_mesh *mesh, ff_arena *arena) {
    const ff_splat_tree tree = ff_splat_tree_of(mesh->vertex_count);
    ff_splats *splats = ff_arena_copy(arena, mesh->splats, sizeof *splats);
    ff_splat_box *boxes = FF_NEW(arena, ff_splat_box, tree.starts[tree.levels]);
    if (!splats || !boxes) {
        return false;
    }
    fill_tree(mesh, &tree, boxes);
    splats->boxes = boxes;
    mesh->splats = splats;
    mesh->bounds = find_bounds(mesh);
    return true;
}
