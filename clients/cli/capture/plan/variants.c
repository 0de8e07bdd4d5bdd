// A model for each variant.
#include <stdlib.h>

#include "clients/cli/capture/plan/plan.h"

enum { LONGEST_LABEL = 120, CONTINUATION_MASK = 0xC0, CONTINUATION = 0x80 };

// A variant's name is any text. One that another has taken gets its place after it.
static const char *make_label(ff_trees *trees, const char *variant, size_t place, ff_map *taken) {
    size_t length = strnlen(variant, LONGEST_LABEL);
    while (length && ((uint8_t)variant[length] & CONTINUATION_MASK) == CONTINUATION) {
        length--;
    }
    char *label = ff_tree_printf(trees, "%.*s", (int)length, variant);
    for (char *at = label; at && *at; at++) {
        bool is_unsafe = (uint8_t)*at < ' ' || strchr("/\\", *at) || (at == label && *at == '.');
        *at = is_unsafe ? '_' : *at;
    }
    while (label && (!*label || ff_map_get(taken, FF_KEY(label)))) {
        label = ff_tree_printf(trees, "%s-%zu", label, place);
    }
    trees->failed |= label && !ff_map_put(taken, FF_KEY(label), taken);
    return label ? label : "";
}

static bool add_variants_of(ff_plan *plan, ff_model model, ff_names names, ff_error *error) {
    ff_trees *trees = &plan->trees;
    ff_map taken = {0};
    for (size_t i = 0; i < FF_MAX(names.count, 1); i++) {
        ff_model *added = ff_array_push(&plan->models);
        if (!added) {
            trees->failed = true;
            break;
        }
        *added = model;
        added->index = plan->models.count - 1;
        added->variant = names.count ? names.items[i] : NULL;
        added->label = names.count ? make_label(trees, added->variant, i, &taken) : model.label;
        added->key = ff_tree_printf(trees, "%s/%s", model.name, added->label);
        added->folder = ff_tree_printf(trees, "%s%s/", model.folder, added->label);
    }
    ff_map_free(&taken);
    return ff_trees_check(trees, error);
}

bool ff_plan_add_variants(ff_plan *plan, ff_variant_finder *find, void *context, ff_error *error) {
    ff_models plain = plan->models;
    plan->models = (ff_models){0};
    bool ok = true;
    for (size_t i = 0; ok && i < plain.count; i++) {
        ff_names names = plan->script.variants.names;
        ok = (names.count || find(context, &plain.items[i], &names, error)) &&
             add_variants_of(plan, plain.items[i], names, error);
    }
    for (size_t i = 0; i < plan->unreadable.count; i++) {
        plan->unreadable.items[i].index = plan->models.count + i;
    }
    free(plain.items);
    return ok;
}
