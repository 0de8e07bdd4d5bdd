// The tree of nodes, with parents first. It is walked without recursion, so it may be of any depth.
#include <stdio.h>

#include "server/importer/gltf/readers.h"

typedef struct {
    ff_gltf *gltf;
    bool *has_parent;
    uint32_t *sources; // for each of the pack's nodes, its index in the file
} tree;

ff_affine ff_gltf_affine(const double columns[16]) {
    ff_affine matrix;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            matrix.rows[row][column] = columns[4 * column + row];
        }
    }
    return matrix;
}

static void read_transform(ff_gltf *gltf, const cJSON *json, ff_model_node *node) {
    static const double identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    double columns[16];
    bool moves = false;
    bool has_matrix = ff_gltf_numbers(gltf, json, "matrix", columns, 16);
    for (int at = 0; at < 16 && has_matrix; at++) {
        moves |= columns[at] != identity[at];
    }
    // Some exporters write an identity matrix beside the parts that count.
    if (moves) {
        ff_affine matrix = ff_gltf_affine(columns);
        ff_import_set_matrix(node, &matrix);
    } else {
        ff_gltf_numbers(gltf, json, "translation", node->position.at, 3);
        ff_gltf_numbers(gltf, json, "rotation", node->rotation, 4);
        ff_gltf_numbers(gltf, json, "scale", node->scale.at, 3);
    }
    const double *q = node->rotation;
    if (!isfinite(ff_length(node->scale) + ff_length(node->position) + q[0] + q[1] + q[2] + q[3])) {
        ff_gltf_fail(gltf, json, "has a transform that is too large");
    }
}

static void add_node(tree *walk, size_t index, uint32_t parent, bool hidden) {
    ff_gltf *gltf = walk->gltf;
    if (gltf->failed || gltf->node_places[index] != FF_NO_INDEX) {
        return;
    }
    const cJSON *json = gltf->nodes.items[index].json;
    char number[32];
    snprintf(number, sizeof number, "node_%zu", index);
    const char *name = ff_gltf_name(json);
    size_t place = gltf->import->nodes.count;
    ff_model_node *node = ff_import_add_node(gltf->import, *name ? name : number, parent);
    ff_gltf_check(gltf, node != NULL);
    if (node) {
        gltf->node_places[index] = (uint32_t)place;
        walk->sources[place] = (uint32_t)index;
        node->hidden = hidden;
        node->invisible = cJSON_IsFalse(
            ff_json_member(ff_gltf_extension(gltf, json, "KHR_node_visibility"), "visible"));
        read_transform(gltf, json, node);
    }
}

static void add_subtree(tree *walk, size_t root, bool hidden) {
    ff_gltf *gltf = walk->gltf;
    size_t place = gltf->import->nodes.count;
    add_node(walk, root, FF_NO_INDEX, hidden);
    for (; place < gltf->import->nodes.count && !gltf->failed; place++) {
        const cJSON *children =
            ff_json_member(gltf->nodes.items[walk->sources[place]].json, "children");
        FF_JSON_EACH(child, children) {
            add_node(walk, (size_t)child->valuedouble, (uint32_t)place, hidden);
        }
    }
}

// Checks every list of children. A node in a cycle is never reached from a node without a parent.
static void check_tree(tree *walk) {
    ff_gltf *gltf = walk->gltf;
    for (size_t at = 0; at < gltf->nodes.count; at++) {
        const cJSON *children = ff_gltf_list(gltf, gltf->nodes.items[at].json, "children");
        FF_JSON_EACH(index, children) {
            const ff_gltf_item *child = ff_gltf_follow(gltf, index, &gltf->nodes);
            if (child && walk->has_parent[child - gltf->nodes.items]) {
                ff_gltf_fail(gltf, child->json, "has two parents, or is part of a cycle");
            } else if (child) {
                walk->has_parent[child - gltf->nodes.items] = true;
            }
        }
    }
    size_t reached = 0;
    for (uint32_t at = 0; at < gltf->nodes.count; at++) {
        walk->sources[reached] = at;
        reached += !walk->has_parent[at];
    }
    for (size_t at = 0; at < reached && !gltf->failed; at++) {
        const cJSON *children =
            ff_json_member(gltf->nodes.items[walk->sources[at]].json, "children");
        FF_JSON_EACH(child, children) {
            walk->sources[reached++] = (uint32_t)child->valuedouble;
        }
    }
    if (reached < gltf->nodes.count) {
        ff_gltf_fail(gltf, ff_json_member(gltf->root, "nodes"),
                     "has a cycle: a node is its own ancestor");
    }
}

void ff_gltf_read_hierarchy(ff_gltf *gltf) {
    size_t count = gltf->nodes.count;
    ff_gltf_check(gltf, !gltf->failed && ff_import_limit(gltf->import, nodes, count));
    tree walk = {gltf, FF_GLTF_RECORDS(gltf, bool, count), FF_GLTF_RECORDS(gltf, uint32_t, count)};
    gltf->node_places = FF_GLTF_RECORDS(gltf, uint32_t, count);
    if (!walk.has_parent || !walk.sources || !gltf->node_places) {
        return;
    }
    memset(gltf->node_places, UINT8_MAX, count * sizeof *gltf->node_places);
    check_tree(&walk);
    const ff_gltf_item *scene = NULL;
    if (gltf->scenes.count) {
        scene = ff_gltf_member(gltf, gltf->root, "scene", &gltf->scenes);
        scene = scene ? scene : gltf->scenes.items;
    }
    // A scene should list only roots. Other nodes in its list come last, if they were not reached.
    const cJSON *listed = ff_gltf_list(gltf, scene ? scene->json : NULL, "nodes");
    for (int has_parent = 0; has_parent < 2; has_parent++) {
        FF_JSON_EACH(index, listed) {
            const ff_gltf_item *node = ff_gltf_follow(gltf, index, &gltf->nodes);
            if (node && walk.has_parent[node - gltf->nodes.items] == has_parent) {
                add_subtree(&walk, (size_t)(node - gltf->nodes.items), false);
            }
        }
    }
    for (size_t at = 0; at < count; at++) {
        if (!walk.has_parent[at]) {
            add_subtree(&walk, at, scene != NULL);
        }
    }
}
