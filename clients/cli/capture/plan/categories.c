// The classes of a capture's models, and the datasets' categories. Neither depends on what is
// drawn.
#include <stdlib.h>

#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/capture/script/labels.h"

enum { MOST_CATEGORIES = 1000000 };

static void note_largest(void *context, const char *node, const char *part, uint32_t low,
                         uint32_t high) {
    (void)node;
    (void)part;
    (void)low;
    uint32_t *largest = context;
    *largest = FF_MAX(*largest, high);
}

// Models are numbered only where that shows: a number makes a model's frames depend on the models
// before it.
void ff_plan_number_classes(ff_plan *plan) {
    uint32_t largest = 0;
    ff_search_labels(&(ff_label_search){"class", note_largest, .context = &largest}, &plan->script,
                     plan->scene);
    const ff_script *script = &plan->script;
    bool shows = (script->dataset != FF_DATASET_NONE && script->dataset != FF_DATASET_NERF) ||
                 ff_plan_writes(plan, FF_OUTPUT_CLASS);
    bool are_numbered = script->clutter || (shows && ff_script_has_models(script));
    plan->first_class = are_numbered ? FF_MIN(largest, UINT32_MAX - 1) + 1 : 0;
    plan->has_classes = largest > 0 || plan->first_class;
}

uint32_t ff_model_class(const ff_plan *plan, const ff_model *model) {
    double number = (double)(plan->first_class + model->number);
    number = ff_tree_get_number(plan->script.node, "/class", number);
    number = ff_tree_get_number(model->own_node, "/class", number);
    return plan->first_class ? (uint32_t)FF_CLAMP(number, 0, UINT32_MAX) : 0;
}

typedef struct {
    ff_plan *plan;
    ff_map numbers, names; // that are taken
    ff_map given_ids;
    ff_map scene_nodes;
    FF_ARRAY(const char *) unnumbered; // nodes with content and no id
    bool is_full;
} lister;

static void put(ff_plan *plan, ff_map *map, const void *key, size_t size, const void *value) {
    plan->trees.failed |= !ff_map_put(map, key, size, (void *)value);
}

// A number keeps the first name that it gets. A name that is taken gets the number after it.
static void add_category(lister *l, uint32_t number, const char *name) {
    ff_plan *plan = l->plan;
    if (ff_map_get(&l->numbers, &number, sizeof number)) {
        return;
    }
    l->is_full = plan->categories.count == MOST_CATEGORIES;
    while (name && ff_map_get(&l->names, FF_KEY(name))) {
        name = ff_tree_printf(&plan->trees, "%s-%u", name, number);
    }
    ff_category *added = name && !l->is_full ? ff_array_push(&plan->categories) : NULL;
    plan->trees.failed |= !added && !l->is_full;
    if (added) {
        *added = (ff_category){name, number};
        put(plan, &l->numbers, &number, sizeof number, l);
        put(plan, &l->names, FF_KEY(name), l);
    }
}

static void add_categories(void *context, const char *node, const char *part, uint32_t low,
                           uint32_t high) {
    lister *l = context;
    bool is_lone_model = l->plan->script.model && strcmp(node, FF_MODEL_NODE) == 0;
    const char *name = part ? part : is_lone_model ? l->plan->models.items->name : node;
    for (uint64_t number = low; number <= high && !l->is_full; number++) {
        add_category(l, (uint32_t)number, name);
    }
}

// The ids that the script gives within one node, the latest first.
typedef struct id_range {
    uint32_t low, high;
    bool is_default; // `low` is the category of all that has no id from the script
    struct id_range *next;
} id_range;

static void add_range(ff_plan *plan, const char *node, id_range range) {
    range.next = ff_map_get(&plan->node_ids, FF_KEY(node));
    const id_range *latest = range.next;
    if (latest && !range.is_default && latest->low == range.low && latest->high == range.high) {
        return;
    }
    id_range *copy = ff_arena_copy(&plan->trees.arena, &range, sizeof range);
    plan->trees.failed |= !copy;
    if (copy) {
        put(plan, &plan->node_ids, FF_KEY(node), copy);
    }
}

static void add_ids(void *context, const char *node, const char *part, uint32_t low,
                    uint32_t high) {
    lister *l = context;
    add_categories(l, node, part, low, high);
    add_range(l->plan, node, (id_range){low, high});
    for (uint64_t id = low; id <= high && !l->is_full; id++) {
        put(l->plan, &l->given_ids, &(uint32_t){(uint32_t)id}, sizeof(uint32_t), l);
    }
}

// Its own or an ancestor's, in the scene; 0 if it has none.
static uint32_t find_scene_id(const lister *l, const char *name) {
    const cJSON *node = ff_map_get(&l->scene_nodes, FF_KEY(name));
    while (node && !ff_tree_get(node, "/id")) {
        const char *parent = ff_parent_name(node);
        node = parent ? ff_map_get(&l->scene_nodes, FF_KEY(parent)) : NULL;
    }
    return (uint32_t)ff_tree_get_number(node, "/id", 0);
}

static void note_node(void *context, const char *name, const cJSON *node) {
    lister *l = context;
    bool has_content = ff_has_content(node);
    uint32_t id = has_content ? find_scene_id(l, name) : 0;
    if (id) {
        add_range(l->plan, name, (id_range){id, id, true});
    } else if (has_content && !ff_tree_get(node, "/id")) {
        const char **slot = ff_array_push(&l->unnumbered);
        l->plan->trees.failed |= !slot;
        if (slot) {
            *slot = name;
        }
    }
}

// The scene's own nodes come before those that patches add.
static int compare_nodes(const void *left, const void *right, void *context) {
    const lister *l = context;
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    int order = !ff_map_get(&l->scene_nodes, FF_KEY(a)) - !ff_map_get(&l->scene_nodes, FF_KEY(b));
    return order ? order : strcmp(a, b);
}

static void list_ids(lister *l) {
    ff_plan *plan = l->plan;
    FF_JSON_EACH(node, ff_json_member(plan->scene, "nodes")) {
        put(plan, &l->scene_nodes, FF_KEY(node->string), node);
    }
    ff_search_labels(&(ff_label_search){"id", add_ids, note_node, l}, &plan->script, plan->scene);
    const char **names = l->unnumbered.items;
    if (!names) {
        return;
    }
    qsort_r(names, l->unnumbered.count, sizeof *names, compare_nodes, l);
    uint32_t number = 0;
    for (size_t i = 0; i < l->unnumbered.count; i++) {
        if (i == 0 || strcmp(names[i], names[i - 1]) != 0) {
            do {
                number++;
            } while (ff_map_get(&l->given_ids, &number, sizeof number));
            add_category(l, number, names[i]);
            add_range(plan, names[i], (id_range){number, number, true});
        }
    }
}

// Those with a class of their own name it, or those that are numbered.
static void add_models(lister *l, bool with_own_class) {
    ff_plan *plan = l->plan;
    size_t count = plan->script.clutter ? plan->clutter.count : plan->models.count;
    for (size_t i = 0; i < count; i++) {
        const ff_model *model =
            plan->script.clutter ? &plan->clutter.items[i].model : &plan->models.items[i];
        uint32_t number = ff_model_class(plan, model);
        if (number && with_own_class == (ff_tree_get(model->own_node, "/class") != NULL)) {
            add_category(l, number, model->name);
        }
    }
}

static void list_classes(lister *l) {
    add_models(l, true);
    ff_search_labels(&(ff_label_search){"class", add_categories, .context = l}, &l->plan->script,
                     l->plan->scene);
    add_models(l, false);
}

static int compare_categories(const void *left, const void *right) {
    uint32_t a = ((const ff_category *)left)->number;
    uint32_t b = ((const ff_category *)right)->number;
    return (a > b) - (a < b);
}

bool ff_plan_list_categories(ff_plan *plan, ff_error *error) {
    lister l = {plan};
    for (size_t i = 0; i < plan->script.categories.count; i++) {
        const ff_category *named = &plan->script.categories.items[i];
        add_category(&l, named->number, named->key);
    }
    (plan->has_classes ? list_classes : list_ids)(&l);
    if (plan->categories.count) {
        qsort(plan->categories.items, plan->categories.count, sizeof(ff_category),
              compare_categories);
    }
    ff_map_free(&l.numbers);
    ff_map_free(&l.names);
    ff_map_free(&l.given_ids);
    ff_map_free(&l.scene_nodes);
    free(l.unnumbered.items);
    return ff_trees_check(&plan->trees, error) &&
           (!l.is_full || ff_fail(error, FF_ERR_OVER_LIMIT,
                                  "the script has more than %d categories", MOST_CATEGORIES));
}

// An id that the daemon chose, or that comes from a model's file, is not the script's.
double ff_plan_category_of(const ff_plan *plan, const cJSON *object) {
    if (plan->has_classes) {
        return ff_tree_get_number(object, "/class", 0);
    }
    double id = ff_tree_get_number(object, "/id", 0);
    const char *node = ff_tree_get_text(object, "/node", "");
    const id_range *fallback = NULL;
    for (const id_range *range = ff_map_get(&plan->node_ids, FF_KEY(node)); range;
         range = range->next) {
        if (range->low <= id && id <= range->high) {
            return id;
        }
        fallback = fallback && fallback->is_default ? fallback : range;
    }
    return fallback ? fallback->low : 0;
}
