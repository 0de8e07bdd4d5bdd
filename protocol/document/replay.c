#include "protocol/document/replay.h"

#include <stdlib.h>

typedef struct {
    const ff_scene *base, *patched;
    cJSON *maps[FF_ENTRY_KIND_COUNT]; // the patch's; NULL where it has none or removes it
} replay;

static bool index_members(ff_map *index, const cJSON *object) {
    for (cJSON *member = object->child; member; member = member->next) {
        if (!ff_map_put(index, FF_KEY(member->string), member)) {
            return false;
        }
    }
    return true;
}

// Adds to `patch` a null for each member, at any depth, that `before` has and `after` lacks.
static bool add_removals(cJSON *patch, const cJSON *before, const cJSON *after) {
    if (!cJSON_IsObject(patch) || !cJSON_IsObject(before) || !cJSON_IsObject(after)) {
        return true;
    }
    ff_map kept = {0};
    ff_map set = {0};
    bool added = index_members(&kept, after) && index_members(&set, patch);
    for (const cJSON *member = before->child; added && member; member = member->next) {
        const cJSON *survivor = ff_map_get(&kept, FF_KEY(member->string));
        added = survivor ? add_removals(ff_map_get(&set, FF_KEY(member->string)), member, survivor)
                         : cJSON_AddNullToObject(patch, member->string) != NULL;
    }
    ff_map_free(&kept);
    ff_map_free(&set);
    return added;
}

static cJSON *patch_for_entry(const replay *play, const ff_leaf *setting) {
    const ff_leaf *old = ff_trie_find(play->base->entries, setting->key);
    const ff_leaf *now = ff_trie_find(play->patched->entries, setting->key);
    cJSON *patch = cJSON_Parse(setting->text);
    if (!patch || !old || !now) {
        return patch;
    }
    cJSON *before = cJSON_Parse(old->text);
    cJSON *after = cJSON_Parse(now->text);
    if (!before || !after || !add_removals(patch, before, after)) {
        cJSON_Delete(patch);
        patch = NULL;
    }
    cJSON_Delete(before);
    cJSON_Delete(after);
    return patch;
}

static bool add_entries(const replay *play, const ff_scene *settings, ff_entry_kind kind) {
    ff_leaves leaves = {0};
    bool added = ff_list_entries(settings->entries, kind, &leaves);
    for (size_t index = 0; added && index < leaves.count; index++) {
        cJSON *entry = patch_for_entry(play, leaves.items[index]);
        added =
            entry && cJSON_AddItemToObject(play->maps[kind], leaves.items[index]->key.name, entry);
        if (!added) {
            cJSON_Delete(entry);
        }
    }
    free(leaves.items);
    return added;
}

static bool add_removed_entry(void *context, const ff_leaf *before, const ff_leaf *after) {
    const replay *play = context;
    cJSON *map = after ? NULL : play->maps[before->key.sort];
    return !map || cJSON_AddNullToObject(map, before->key.name);
}

cJSON *ff_replay_patch(const ff_scene *base, const ff_scene *patched, const ff_scene *settings) {
    replay play = {base, patched};
    ff_key top = ff_key_of(FF_ENTRY_SETTINGS, "");
    cJSON *patch = patch_for_entry(&play, ff_trie_find(settings->entries, top));
    bool built = patch != NULL;
    for (ff_entry_kind kind = FF_ENTRY_NODE; built && kind < FF_ENTRY_KIND_COUNT; kind++) {
        play.maps[kind] = (cJSON *)ff_json_member(patch, ff_sections[kind].key);
        built = !play.maps[kind] || add_entries(&play, settings, kind);
    }
    if (!built || !ff_trie_diff(base->entries, patched->entries, add_removed_entry, &play)) {
        cJSON_Delete(patch);
        return NULL;
    }
    return patch;
}
