#include "renderer/cpu/raster/cluster_tree.h"

#include <stdlib.h>

static uint32_t vectors_for(uint32_t count) {
    return whole_vectors(count) / FF_LANES;
}

static void set_box(ff_boxes *level, uint32_t index, const ff_box *box) {
    ff_boxes *boxes = &level[index / FF_LANES];
    for (int axis = 0; axis < 3; axis++) {
        float centre = (float)ff_box_centre(box).at[axis];
        double half = fmax(box->max.at[axis] - centre, centre - box->min.at[axis]);
        boxes->centre.at[axis][index % FF_LANES] = centre;
        boxes->half.at[axis][index % FF_LANES] = (float)(half * (1 + 2e-7));
    }
}

static ff_box box_of_cluster(const ff_mesh *mesh, uint32_t cluster) {
    if (mesh->topology == FF_TRIANGLES) {
        const ff_cluster *own = &mesh->clusters.items[cluster];
        return (ff_box){ff_vec3_of(own->min), ff_vec3_of(own->max)};
    }
    size_t corners = ff_topology_corners(mesh->topology);
    const uint32_t *indices = mesh->indices + corners * ff_cluster_start(mesh, cluster);
    ff_box box = FF_EMPTY_BOX;
    for (size_t at = corners * ff_cluster_size(mesh, cluster); at-- > 0;) {
        ff_box_add_point(&box, ff_vec3_of(mesh->positions + 3 * (size_t)indices[at]));
    }
    return box;
}

static ff_box box_around(const ff_boxes *boxes, uint32_t count) {
    ff_box box = FF_EMPTY_BOX;
    for (uint32_t lane = 0; lane < count; lane++) {
        for (int axis = 0; axis < 3; axis++) {
            double centre = boxes->centre.at[axis][lane];
            box.min.at[axis] = fmin(box.min.at[axis], centre - boxes->half.at[axis][lane]);
            box.max.at[axis] = fmax(box.max.at[axis], centre + boxes->half.at[axis][lane]);
        }
    }
    return box;
}

static void fill(ff_cluster_tree *tree, const ff_mesh *mesh) {
    for (uint32_t level = 0; level < tree->level_count; level++) {
        for (uint32_t at = 0; at < tree->counts[level]; at++) {
            ff_box box = level == 0 ? box_of_cluster(mesh, at)
                                    : box_around(&tree->levels[level - 1][at],
                                                 FF_MIN(tree->counts[level - 1] - at * FF_LANES,
                                                        (uint32_t)FF_LANES));
            set_box(tree->levels[level], at, &box);
        }
    }
    for (uint32_t at = 0; tree->cones && at < tree->counts[0]; at++) {
        const ff_cluster *cluster = &mesh->clusters.items[at];
        ff_cones *cones = &tree->cones[at / FF_LANES];
        for (int axis = 0; axis < 3; axis++) {
            cones->apex.at[axis][at % FF_LANES] = cluster->cone_apex[axis];
            cones->axis.at[axis][at % FF_LANES] = cluster->cone_axis[axis];
        }
        cones->cutoff[at % FF_LANES] = cluster->cone_cutoff;
    }
}

ff_cluster_tree *ff_cluster_tree_create(const ff_mesh *mesh) {
    bool triangles = mesh->topology == FF_TRIANGLES;
    uint32_t elements = mesh->index_count / ff_topology_corners(mesh->topology);
    uint32_t count = triangles ? (uint32_t)mesh->clusters.count
                               : (elements + FF_CLUSTER_TRIANGLES - 1) / FF_CLUSTER_TRIANGLES;
    ff_cluster_tree shape = {0};
    const size_t head = (sizeof shape + sizeof(floats) - 1) / sizeof(floats) * sizeof(floats);
    size_t size = head + (triangles ? vectors_for(count) * sizeof(ff_cones) : 0);
    do {
        shape.counts[shape.level_count++] = count;
        count = vectors_for(count);
        size += count * sizeof(ff_boxes);
    } while (count > 1);
    ff_cluster_tree *tree = aligned_alloc(sizeof(floats), size);
    if (!tree) {
        return NULL;
    }
    memset(tree, 0, size);
    *tree = shape;
    ff_boxes *next = (ff_boxes *)((char *)tree + head);
    for (uint32_t level = 0; level < tree->level_count; level++) {
        tree->levels[level] = next;
        next += vectors_for(tree->counts[level]);
    }
    tree->cones = triangles ? (ff_cones *)next : NULL;
    fill(tree, mesh);
    return tree;
}
