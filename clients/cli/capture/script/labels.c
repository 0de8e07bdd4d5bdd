#include "clients/cli/capture/script/labels.h"

#include <string.h>

#include "protocol/base/map.h"

typedef enum { SCENE, NODES, NODE, PARTS, INSTANCES, LABELLED, MESH, LABELS } level;

typedef struct {
    const ff_label_search *search;
    const char *node, *part;
} place;

static void walk(place at, level kind, const cJSON *tree);

static void walk_labels(place at, const cJSON *tree) {
    ff_span span;
    if (cJSON_IsArray(tree)) {
        FF_JSON_EACH(item, tree) {
            walk(at, LABELS, item);
        }
    } else if (at.search->visit_labels && ff_whole_span_of(tree, &span) && span.high >= 1 &&
               span.low <= UINT32_MAX) {
        at.search->visit_labels(at.search->context, at.node, at.part, (uint32_t)fmax(span.low, 1),
                                (uint32_t)fmin(span.high, UINT32_MAX));
    }
}

static void walk_node(place at, const cJSON *node) {
    if (at.search->visit_node) {
        at.search->visit_node(at.search->context, at.node, node);
    }
    walk(at, LABELLED, node);
    walk(at, PARTS, ff_json_member(node, "parts"));
    walk(at, PARTS, ff_json_member(node, "material_labels"));
    if (strcmp(at.search->key, "id") == 0) {
        walk(at, INSTANCES, ff_json_member(node, "instances"));
        walk(at, MESH, ff_json_member(node, "mesh"));
    }
}

static void walk(place at, level kind, const cJSON *tree) {
    const cJSON *choices = ff_choices_of(tree);
    FF_JSON_EACH(choice, choices) {
        walk(at, kind, choice);
    }
    if (!tree || choices || (kind == NODES && !cJSON_IsObject(tree))) {
        return;
    }
    switch (kind) {
    case SCENE:
        walk(at, NODES, ff_json_member(tree, "nodes"));
        break;
    case NODES:
        FF_JSON_EACH(node, tree) {
            walk((place){at.search, node->string}, NODE, node);
        }
        break;
    case NODE:
        walk_node(at, tree);
        break;
    case PARTS:
    case INSTANCES:
        FF_JSON_EACH(member, tree) {
            walk((place){at.search, at.node, kind == PARTS ? member->string : NULL}, LABELLED,
                 member);
        }
        break;
    case LABELLED:
    case MESH:
        walk(at, LABELS, ff_json_member(tree, kind == MESH ? "ids" : at.search->key));
        break;
    case LABELS:
        walk_labels(at, tree);
        break;
    }
}

void ff_search_labels(const ff_label_search *search, const ff_script *script, const cJSON *scene) {
    walk((place){search}, SCENE, scene);
    walk((place){search, FF_MODEL_NODE}, NODE, script->node);
    ff_model_entries entries = ff_script_entries(script);
    for (size_t i = 0; i < entries.count; i++) {
        walk((place){search, FF_MODEL_NODE}, NODE, entries.items[i].node);
    }
    for (size_t i = 0; i < script->views.count; i++) {
        walk((place){search}, SCENE, ff_json_member(script->views.items[i], "patch"));
    }
    walk((place){search}, SCENE, script->randomize.scene);
    for (size_t i = 0; i < script->rig.count; i++) {
        walk((place){search}, SCENE, script->rig.items[i].patch);
    }
}

bool ff_has_content(const cJSON *node) {
    static const char *const contents[] = {"/asset", "/shape", "/mesh", "/text", "/image"};
    bool has_content = false;
    for (size_t i = 0; i < FF_COUNT(contents); i++) {
        has_content |= ff_tree_get(node, contents[i]) != NULL;
    }
    return has_content;
}

const char *ff_parent_name(const cJSON *node) {
    return ff_tree_get_text(node, "/parent", ff_tree_get_text(node, "/node", NULL));
}

typedef struct {
    ff_trees *trees;
    ff_map known;    // the names of nodes with content
    cJSON *reserved; // NULL while the nodes are those that every frame has
    const cJSON *empty;
} reservation;

static void reserve_node(void *context, const char *name, const cJSON *node) {
    reservation *r = context;
    bool needs_id = !r->reserved || !ff_tree_get(node, "/id");
    if (needs_id && ff_has_content(node) && !ff_map_get(&r->known, FF_KEY(name))) {
        r->trees->failed |= !ff_map_put(&r->known, FF_KEY(name), r);
        ff_tree_add(r->trees, r->reserved, name, r->empty);
    }
}

const char *ff_clutter_node_name(ff_trees *trees, size_t number) {
    const char *name = ff_tree_printf(trees, FF_CLUTTER_NAME "-%03zu", number);
    return name ? name : "";
}

const cJSON *ff_reserve_nodes(ff_trees *trees, const ff_script *script, const cJSON *scene) {
    reservation r = {trees, .empty = ff_tree_literal(trees, "{\"mesh\":{\"positions\":[]}}")};
    ff_label_search search = {"id", .visit_node = reserve_node, .context = &r};
    walk((place){&search}, SCENE, scene);
    if (ff_script_has_models(script)) {
        reserve_node(&r, FF_MODEL_NODE, r.empty);
    }
    r.reserved = ff_tree_container(trees, false);
    for (size_t i = 0; script->clutter && i < (size_t)script->clutter->count.high; i++) {
        reserve_node(&r, ff_clutter_node_name(trees, i), r.empty);
    }
    ff_search_labels(&search, script, NULL);
    ff_map_free(&r.known);
    return r.reserved && r.reserved->child ? r.reserved : NULL;
}
