#include "protocol/document/strays.h"

#include <stdlib.h>

#include "protocol/fields/complain.h"

// Each search for a nearest name looks at every node.
enum { MOST_SEARCHES = 2 * FF_MOST_PATCH_WARNINGS };

void ff_strays_free(ff_strays *strays) {
    free(strays->listed.items);
    ff_map_free(&strays->by_name);
}

static bool is_stray(const ff_scene *scene, const ff_leaf *leaf) {
    return leaf && leaf->key.sort == FF_ENTRY_NODE && !leaf->ids.has_content &&
           !ff_trie_find(scene->uses, leaf->key);
}

void ff_strays_recall(ff_strays *strays, const ff_stray *stray) {
    if (strays->failed || ff_map_get(&strays->by_name, FF_KEY(stray->name))) {
        return;
    }
    ff_stray *copy = ff_arena_copy(strays->arena, stray, sizeof *stray);
    strays->failed = !copy || !(copy->name = ff_arena_text(strays->arena, stray->name)) ||
                     !ff_array_reserve(&strays->listed, strays->listed.count + 1) ||
                     !ff_map_put(&strays->by_name, FF_KEY(stray->name), copy);
    if (!strays->failed) {
        strays->listed.items[strays->listed.count++] = copy;
    }
}

typedef struct {
    const ff_scene *scene;
    ff_leaves added;
} finder;

static bool note_added(void *context, const ff_leaf *before, const ff_leaf *after) {
    finder *found = context;
    return before || !is_stray(found->scene, after) || ff_leaves_add(&found->added, after);
}

void ff_strays_find(ff_strays *strays, const ff_scene *before, const ff_scene *after) {
    finder found = {after};
    strays->failed |= !ff_trie_diff(before->entries, after->entries, note_added, &found);
    ff_sort_entries(&found.added);
    for (size_t at = 0; at < found.added.count; at++) {
        ff_strays_recall(strays, &(ff_stray){found.added.items[at]->key.name});
    }
    free(found.added.items);
}

void ff_strays_clear_name(ff_strays *strays, const char *name) {
    ff_stray *stray = name ? ff_map_get(&strays->by_name, FF_KEY(name)) : NULL;
    if (stray) {
        stray->referred = true;
    }
}

static bool clear_filled(void *strays, const ff_leaf *before, const ff_leaf *after) {
    (void)before;
    ff_strays_clear_name(strays, after && after->ids.has_content ? after->key.name : NULL);
    return true;
}

static bool clear_parent(void *strays, const ff_leaf *before, const ff_leaf *use) {
    (void)before;
    ff_strays_clear_name(strays, use && use->key.sort == FF_ENTRY_NODE ? use->key.name : NULL);
    return true;
}

void ff_strays_clear_changed(ff_strays *strays, const ff_scene *before, const ff_scene *after) {
    if (strays->listed.count > 0) {
        ff_trie_diff(before->entries, after->entries, clear_filled, strays);
        ff_trie_diff(before->uses, after->uses, clear_parent, strays);
    }
}

typedef struct {
    const ff_strays *strays;
    ff_nearest nearest;
} search;

// Of equally near names the first in byte order wins, whatever order the trie has.
static bool offer_node(void *context, const ff_leaf *before, const ff_leaf *leaf) {
    (void)before;
    search *looking = context;
    ff_nearest *nearest = &looking->nearest;
    if (leaf->key.sort != FF_ENTRY_NODE) {
        return true;
    }
    ff_nearest own = {.wanted = nearest->wanted};
    ff_nearest_offer(&own, leaf->key.name);
    if (!nearest->best || own.distance < nearest->distance ||
        (own.distance == nearest->distance && strcmp(own.best, nearest->best) < 0)) {
        const ff_stray *stray = ff_map_get(&looking->strays->by_name, FF_KEY(own.best));
        *nearest = stray && !stray->referred ? *nearest : own;
    }
    return true;
}

static const char *describe(const ff_strays *strays, const ff_scene *scene, const char *name,
                            ff_stray_describer *describer) {
    char *warning = ff_map_get(&describer->warnings, FF_KEY(name));
    if (warning) {
        return warning;
    }
    search looking = {strays, {.wanted = name}};
    if (describer->warnings.count < MOST_SEARCHES) {
        ff_trie_diff(NULL, scene->entries, offer_node, &looking);
    }
    const char *nearest = looking.nearest.best;
    warning = ff_arena_printf(
        describer->arena,
        "a patch added the node \"%.120s\", which has no content and which nothing refers "
        "to%s%.120s%s",
        name, nearest ? "; the nearest other node is \"" : "", nearest ? nearest : "",
        nearest ? "\"" : "");
    return warning && ff_map_put(&describer->warnings, FF_KEY(name), warning) ? warning : NULL;
}

bool ff_strays_describe(const ff_strays *strays, const ff_scene *scene,
                        ff_stray_describer *describer, ff_stray_list *described) {
    ff_stray found[FF_MOST_PATCH_WARNINGS];
    size_t count = 0;
    for (size_t at = 0; at < strays->listed.count && count < FF_COUNT(found); at++) {
        const ff_stray *stray = strays->listed.items[at];
        ff_key key = ff_key_of(FF_ENTRY_NODE, stray->name);
        if (stray->referred || !is_stray(scene, ff_trie_find(scene->entries, key))) {
            continue;
        }
        found[count] = (ff_stray){ff_arena_text(describer->arena, stray->name),
                                  stray->warning ? ff_arena_text(describer->arena, stray->warning)
                                                 : describe(strays, scene, stray->name, describer)};
        if (!found[count].name || !found[count].warning) {
            return false;
        }
        count++;
    }
    described->count = count;
    described->items = count ? ff_arena_copy(describer->arena, found, count * sizeof *found) : NULL;
    return !strays->failed && (!count || described->items);
}

bool ff_scene_warn_of_patch(const ff_scene *before, const ff_scene *after,
                            ff_patch_warnings *warnings, ff_error *error) {
    ff_arena arena = {0};
    ff_strays strays = {&arena};
    ff_stray_describer describer = {&arena};
    ff_stray_list described = {0};
    ff_strays_find(&strays, before, after);
    bool sound = ff_strays_describe(&strays, after, &describer, &described);
    warnings->count = sound ? described.count : 0;
    for (size_t at = 0; at < warnings->count; at++) {
        *stpncpy(warnings->items[at], described.items[at].warning, FF_PATCH_WARNING_SIZE - 1) = 0;
    }
    ff_map_free(&describer.warnings);
    ff_strays_free(&strays);
    ff_arena_free(&arena);
    return sound || ff_fail_memory(error);
}
