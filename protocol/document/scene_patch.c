// Makes a scene from a document, or from another scene and a patch, one entry at a time.
#include <stdlib.h>

#include "protocol/document/scene_parts.h"
#include "protocol/document/tables.h"
#include "protocol/record/record.h"

typedef struct {
    ff_scene *scene;
    ff_check *check;
    ff_error *error;
    bool merges; // a patch, not a whole document
    bool draft;
    const cJSON *ids; // of a whole document, as they were written; or NULL
    uint64_t new_instances;
    ff_arena arena; // these three hold one entry at a time
    ff_buffer text, record;
} editor;

static bool count_uses(ff_scene *scene, ff_bytes uses, int change) {
    ff_key key;
    for (size_t cursor = 0; ff_next_use(uses, &cursor, &key);) {
        const ff_leaf *old = ff_trie_find(scene->uses, key);
        ff_leaf counted = {.key = key, .number = (old ? old->number : 0) + (uint64_t)change};
        if (counted.number ? !ff_trie_put(&scene->uses, &counted, scene->meter)
                           : !ff_trie_remove(&scene->uses, key)) {
            return false;
        }
    }
    return true;
}

static size_t written_size(const ff_leaf *leaf) {
    return leaf ? strlen(leaf->key.name) + strlen("\"\":,") + leaf->text_size : 0;
}

// Puts `leaf` in the place of `old`. Either may be NULL.
static bool swap_leaf(editor *edit, ff_key key, const ff_leaf *old, const ff_leaf *leaf) {
    static const ff_leaf nothing;
    ff_scene *scene = edit->scene;
    const ff_leaf *going = old ? old : &nothing;
    const ff_leaf *coming = leaf ? leaf : &nothing;
    scene->counts[key.sort] += (size_t)(leaf != NULL) - (old != NULL);
    scene->instances += coming->instances - going->instances;
    scene->size += written_size(leaf) - written_size(old);
    size_t made = leaf ? ff_leaf_memory(leaf) : 0;
    scene->memory += made - (old ? ff_leaf_memory(old) : 0);
    edit->check->made += made;
    bool same_uses =
        going->uses.size == coming->uses.size &&
        (!going->uses.size || memcmp(going->uses.data, coming->uses.data, going->uses.size) == 0);
    return ((same_uses ||
             (count_uses(scene, coming->uses, 1) && count_uses(scene, going->uses, -1))) &&
            (leaf ? ff_trie_put(&scene->entries, leaf, scene->meter)
                  : ff_trie_remove(&scene->entries, key))) ||
           ff_fail_memory(edit->error);
}

static bool check_total(editor *edit, uint64_t count, uint64_t limit, const char *what) {
    return count <= limit || ff_fail(edit->error, FF_ERR_OVER_LIMIT,
                                     "the scene has more than %ju %s", (uintmax_t)limit, what);
}

// The node takes the automatic id that the leaf has.
static bool note_ids(editor *edit, ff_node *node, ff_node_ids *ids) {
    ids->wanted = node->automatic_id;
    node->automatic_id = ids->automatic;
    ids->own = node->id.given ? node->id.value : 0;
    ids->has_content = node->content != FF_CONTENT_NONE;
    ids->gives_more = node->mesh && node->mesh->ids.count > 0;
    for (size_t at = 0; at < node->instances.count; at++) {
        ids->gives_more |= node->instances.items[at].id.given;
    }
    for (size_t at = 0; at < node->parts.count; at++) {
        ids->gives_more |= node->parts.items[at].id.given;
    }
    for (size_t at = 0; at < node->material_labels.count; at++) {
        ids->gives_more |= node->material_labels.items[at].id.given;
    }
    if (!node->asset || ff_scene_uses_asset(edit->scene, node->asset)) {
        return true;
    }
    ff_uint32s in_model = ff_check_model_ids(edit->check, node->asset);
    edit->check->work += in_model.count * sizeof(ff_leaf);
    return ff_reserve_ids(edit->scene, in_model) || ff_fail_memory(edit->error);
}

// Fills the record and the uses.
static bool read_entry(editor *edit, const cJSON *json, ff_leaf *leaf) {
    ff_check *check = edit->check;
    const ff_type *type = ff_sections[leaf->key.sort].type;
    if (leaf->key.sort == FF_ENTRY_NODE) {
        const cJSON *instances = ff_json_member(json, "instances");
        leaf->instances = cJSON_IsArray(instances) ? (uint64_t)cJSON_GetArraySize(instances) : 0;
        edit->new_instances += leaf->instances;
        if (!check_total(edit, edit->new_instances, check->limits.instances, "instances")) {
            return ff_fail_within(edit->error, "instances");
        }
    }
    void *value = ff_arena_array(&edit->arena, 1, type->size);
    if (!value) {
        return ff_fail_memory(edit->error);
    }
    check->entries = edit->scene->entries;
    ff_buffer_truncate(&check->uses, 0);
    const char *key = *leaf->key.name ? leaf->key.name : ff_sections[leaf->key.sort].noun;
    ff_reader reader = {&edit->arena, edit->error, check, key};
    if (!ff_read(&reader, type, json, value)) {
        return false;
    }
    if (leaf->key.sort == FF_ENTRY_NODE && !note_ids(edit, value, &leaf->ids)) {
        return false;
    }
    ff_buffer_truncate(&edit->record, 0);
    ff_record_write_entry(&edit->record, &(ff_entry){leaf->key.sort, leaf->key.name, {value}});
    leaf->record = ff_buffer_bytes(&edit->record);
    leaf->uses = ff_buffer_bytes(&check->uses);
    return (!edit->record.failed && !check->uses.failed) || ff_fail_memory(edit->error);
}

static bool store_entry(editor *edit, ff_key key, const ff_leaf *old, const cJSON *json) {
    ff_buffer_truncate(&edit->text, 0);
    ff_json_value(&(ff_json_writer){&edit->text}, NULL, json);
    if (edit->text.failed) {
        return ff_fail_memory(edit->error);
    }
    ff_leaf leaf = {.key = key,
                    .number = old ? old->number : edit->scene->next_number++,
                    .ids.automatic = old ? old->ids.automatic : 0,
                    .text = (const char *)edit->text.data,
                    .text_size = edit->text.size};
    if (old && strcmp(old->text, leaf.text) == 0) {
        return true;
    }
    return (edit->draft || read_entry(edit, json, &leaf)) && swap_leaf(edit, key, old, &leaf);
}

static bool put_entry(editor *edit, ff_entry_kind kind, const char *name, const cJSON *json) {
    ff_key key = ff_key_of(kind, name);
    const ff_leaf *old = ff_trie_find(edit->scene->entries, key);
    cJSON *earlier = old ? cJSON_ParseWithLength(old->text, old->text_size) : NULL;
    edit->check->work += old ? old->text_size : 0;
    if (edit->merges) {
        json = ff_merge(&edit->arena, ff_sections[kind].type, earlier, json);
    }
    bool stored =
        json && (earlier || !old) ? store_entry(edit, key, old, json) : ff_fail_memory(edit->error);
    cJSON_Delete(earlier);
    ff_arena_free(&edit->arena);
    return stored;
}

static bool remove_entry(editor *edit, ff_key key) {
    const ff_leaf *old = ff_trie_find(edit->scene->entries, key);
    edit->check->work += sizeof *old;
    return !old || swap_leaf(edit, key, old, NULL);
}

static bool remove_all(editor *edit, ff_entry_kind kind) {
    ff_trie *before = ff_trie_retain(edit->scene->entries); // keeps the listed leaves alive
    ff_leaves leaves = {0};
    edit->check->work += edit->scene->size;
    bool removed = ff_list_entries(before, kind, &leaves) || ff_fail_memory(edit->error);
    for (size_t index = 0; removed && index < leaves.count; index++) {
        removed = remove_entry(edit, leaves.items[index]->key);
    }
    free(leaves.items);
    ff_trie_release(before);
    return removed;
}

// Removals come first, so that the count only rises towards its limit.
static bool edit_map(editor *edit, ff_entry_kind kind, const cJSON *map) {
    if (cJSON_IsNull(map)) {
        return remove_all(edit, kind);
    }
    const ff_limits *limits = &edit->check->limits;
    uint64_t limit = kind == FF_ENTRY_LIGHT ? limits->lights : limits->nodes;
    uint64_t given = 0;
    FF_JSON_EACH(member, map) {
        if (!cJSON_IsNull(member)) {
            given++;
        } else if (!remove_entry(edit, ff_key_of(kind, member->string))) {
            return false;
        }
    }
    if (!check_total(edit, given, limit, ff_sections[kind].key)) {
        return false;
    }
    size_t before = edit->scene->counts[kind];
    FF_JSON_EACH(member, map) {
        if (!cJSON_IsNull(member) && !put_entry(edit, kind, member->string, member)) {
            return ff_fail_within(edit->error, "%s", member->string);
        }
        if (edit->scene->counts[kind] > before &&
            !check_total(edit, edit->scene->counts[kind], limit, ff_sections[kind].key)) {
            return false;
        }
    }
    return true;
}

// The top level with its maps emptied; it is made of the arena and of `json`.
static const cJSON *outline_of(ff_arena *arena, const cJSON *json) {
    cJSON *outline = ff_arena_copy(arena, json, sizeof *json);
    for (cJSON **link = outline ? &outline->child : NULL; link && *link; link = &(*link)->next) {
        *link = ff_arena_copy(arena, *link, sizeof **link);
        if (!*link) {
            return NULL;
        }
        if (cJSON_IsObject(*link) && ff_section_kind((*link)->string) != FF_ENTRY_SETTINGS) {
            (*link)->child = NULL;
        }
    }
    return outline;
}

static bool edit_scene(editor *edit, const cJSON *json) {
    // Materials are settled before the nodes that name them.
    static const ff_entry_kind order[] = {FF_ENTRY_MATERIAL, FF_ENTRY_GROUP, FF_ENTRY_LIGHT,
                                          FF_ENTRY_NODE};
    if (!cJSON_IsObject(json)) {
        return ff_fail(edit->error, FF_ERR_INVALID_VALUE, "a %s must be an object",
                       edit->merges ? "patch" : "scene");
    }
    const cJSON *outline = outline_of(&edit->arena, json);
    if (outline ? !put_entry(edit, FF_ENTRY_SETTINGS, "", outline) : !ff_fail_memory(edit->error)) {
        return false;
    }
    for (size_t index = 0; index < FF_COUNT(order); index++) {
        const char *key = ff_sections[order[index]].key;
        const cJSON *map = cJSON_GetObjectItemCaseSensitive(json, key);
        if (map && !edit_map(edit, order[index], map)) {
            return ff_fail_within(edit->error, "%s", key);
        }
    }
    return !edit->new_instances ||
           check_total(edit, edit->scene->instances, edit->check->limits.instances, "instances") ||
           ff_fail_within(edit->error, "nodes");
}

// A scene past a limit that has since been lowered may still shrink.
static bool check_growth(editor *edit, const ff_scene *before) {
    size_t size = edit->scene->size;
    return !before || size <= before->size ||
           check_total(edit, size, edit->check->limits.scene_bytes, "bytes of JSON");
}

static bool number_nodes(editor *edit, const ff_scene *before) {
    ff_scene *scene = edit->scene;
    if (edit->ids) {
        return ff_number_as_written(scene, edit->ids, edit->error);
    }
    size_t memory = scene->memory;
    bool numbered = before ? ff_number_changes(scene, before) : ff_number_document(scene);
    edit->check->made += FF_MAX(scene->memory, memory) - memory;
    return numbered || ff_fail_memory(edit->error);
}

static ff_scene *run(editor *edit, const ff_scene *scene, const cJSON *json) {
    edit->scene = ff_scene_fork(scene);
    bool sound = (edit->scene || ff_fail_memory(edit->error)) && edit_scene(edit, json) &&
                 check_growth(edit, scene) &&
                 (edit->draft || (ff_check_links(scene, edit->scene, edit->check, edit->error) &&
                                  number_nodes(edit, scene)));
    edit->check->entries = NULL;
    ff_arena_free(&edit->arena);
    ff_buffer_free(&edit->text);
    ff_buffer_free(&edit->record);
    if (!sound) {
        ff_scene_release(&edit->scene);
    }
    return edit->scene;
}

ff_scene *ff_scene_apply(const ff_scene *scene, const cJSON *json, ff_check *check,
                         ff_error *error) {
    return run(&(editor){.check = check, .error = error, .merges = scene != NULL}, scene, json);
}

ff_scene *ff_draft_apply(const ff_scene *draft, const cJSON *patch, ff_error *error) {
    ff_check check = ff_check_start(NULL);
    editor edit = {.check = &check, .error = error, .merges = true, .draft = true};
    ff_scene *merged = run(&edit, draft, patch);
    ff_check_free(&check);
    return merged;
}

ff_scene *ff_scene_patch(const ff_scene *scene, const cJSON *patch, const ff_sources *sources,
                         ff_error *error) {
    ff_check check = ff_check_start(sources);
    ff_scene *patched = ff_scene_apply(scene, patch, &check, error);
    ff_check_free(&check);
    return patched;
}

ff_scene *ff_scene_parse(const cJSON *json, const ff_sources *sources, ff_error *error) {
    return ff_scene_patch(NULL, json, sources, error);
}

ff_scene *ff_scene_restore(const cJSON *json, const cJSON *ids, ff_error *error) {
    ff_check check = ff_check_start(NULL);
    ff_scene *scene = run(&(editor){.check = &check, .error = error, .ids = ids}, NULL, json);
    ff_check_free(&check);
    return scene;
}
