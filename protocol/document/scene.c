// A scene's lifetime, and all that only reads one.
#include <stdlib.h>

#include "protocol/document/scene_parts.h"

ff_entry_kind ff_section_kind(const char *key) {
    for (ff_entry_kind kind = FF_ENTRY_NODE; kind < FF_ENTRY_KIND_COUNT; kind++) {
        if (strcmp(ff_sections[kind].key, key) == 0) {
            return kind;
        }
    }
    return FF_ENTRY_SETTINGS;
}

bool ff_next_use(ff_bytes uses, size_t *cursor, ff_key *key) {
    if (*cursor >= uses.size) {
        return false;
    }
    *key = ff_key_of(uses.data[*cursor], (const char *)uses.data + *cursor + 1);
    *cursor += 1 + strlen(key->name) + 1;
    return true;
}

ff_scene *ff_scene_fork(const ff_scene *scene) {
    static atomic_uint_fast64_t lineages;
    ff_scene *copy = calloc(1, sizeof *copy);
    if (!copy || !(copy->meter = scene ? scene->meter : calloc(1, sizeof *copy->meter))) {
        free(copy);
        return NULL;
    }
    ff_meter_add(copy->meter, sizeof *copy);
    atomic_init(&copy->references, 1);
    if (!scene) {
        copy->lineage = atomic_fetch_add(&lineages, 1) + 1;
        return copy;
    }
    copy->lineage = scene->lineage;
    copy->entries = ff_trie_retain(scene->entries);
    copy->uses = ff_trie_retain(scene->uses);
    copy->numbering = scene->numbering;
    ff_trie_retain(copy->numbering.holders);
    ff_trie_retain(copy->numbering.promised);
    ff_trie_retain(copy->numbering.reserved);
    memcpy(copy->counts, scene->counts, sizeof copy->counts);
    copy->instances = scene->instances;
    copy->size = scene->size;
    copy->memory = scene->memory;
    copy->next_number = scene->next_number;
    return copy;
}

ff_scene *ff_scene_retain(const ff_scene *scene) {
    ff_scene *shared = (ff_scene *)scene;
    if (shared) {
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    }
    return shared;
}

void ff_scene_release(ff_scene **scene) {
    ff_scene *old = *scene;
    *scene = NULL;
    if (old && atomic_fetch_sub_explicit(&old->references, 1, memory_order_acq_rel) == 1) {
        ff_trie_release(old->entries);
        ff_trie_release(old->uses);
        ff_trie_release(old->numbering.holders);
        ff_trie_release(old->numbering.promised);
        ff_trie_release(old->numbering.reserved);
        ff_meter_subtract(old->meter, sizeof *old);
        free(old);
    }
}

uint64_t ff_scene_lineage(const ff_scene *scene) {
    return scene->lineage;
}

size_t ff_scene_count(const ff_scene *scene, ff_entry_kind kind) {
    return scene->counts[kind];
}

size_t ff_scene_size(const ff_scene *scene) {
    return scene->size;
}

size_t ff_scene_memory(const ff_scene *scene) {
    return scene->memory;
}

const ff_meter *ff_scene_meter(const ff_scene *scene) {
    return scene->meter;
}

bool ff_scene_uses_asset(const ff_scene *scene, const char *id) {
    return ff_trie_find(scene->uses, ff_key_of(FF_SORT_ASSET, id)) != NULL;
}

bool ff_leaves_add(ff_leaves *leaves, const ff_leaf *leaf) {
    const ff_leaf **added = ff_array_push(leaves);
    if (added) {
        *added = leaf;
    }
    return added != NULL;
}

typedef struct {
    ff_entry_kind kind;
    ff_leaves *leaves;
} listing;

static bool list_leaf(void *context, const ff_leaf *before, const ff_leaf *leaf) {
    (void)before;
    const listing *list = context;
    return leaf->key.sort != list->kind || ff_leaves_add(list->leaves, leaf);
}

static int compare_places(const void *a, const void *b) {
    uint64_t first = (*(const ff_leaf *const *)a)->number;
    uint64_t second = (*(const ff_leaf *const *)b)->number;
    return (first > second) - (first < second);
}

void ff_sort_entries(ff_leaves *leaves) {
    if (leaves->count) {
        qsort(leaves->items, leaves->count, sizeof *leaves->items, compare_places);
    }
}

bool ff_list_entries(const ff_trie *entries, ff_entry_kind kind, ff_leaves *leaves) {
    bool listed = ff_trie_diff(NULL, entries, list_leaf, &(listing){kind, leaves});
    ff_sort_entries(leaves);
    return listed;
}

static void write_numbered_node(const ff_leaf *leaf, ff_json_writer *json) {
    cJSON *node = cJSON_Parse(leaf->text);
    json->buffer->failed |= !node;
    ff_json_begin_object(json, leaf->key.name);
    FF_JSON_EACH(member, node) {
        if (strcmp(member->string, "automatic_id") != 0) {
            ff_json_value(json, member->string, member);
        }
    }
    ff_json_integer(json, "automatic_id", leaf->ids.automatic);
    ff_json_end_object(json);
    cJSON_Delete(node);
}

static void write_map(const ff_scene *scene, ff_json_writer *json, ff_entry_kind kind,
                      bool numbered) {
    ff_leaves leaves = {0};
    json->buffer->failed |= !ff_list_entries(scene->entries, kind, &leaves);
    ff_json_begin_object(json, ff_sections[kind].key);
    for (size_t index = 0; index < leaves.count; index++) {
        const ff_leaf *leaf = leaves.items[index];
        if (numbered && leaf->ids.automatic) {
            write_numbered_node(leaf, json);
        } else {
            ff_json_raw(json, leaf->key.name, leaf->text);
        }
    }
    ff_json_end_object(json);
    free(leaves.items);
}

static void write_scene(const ff_scene *scene, ff_json_writer *json, const char *key,
                        bool numbered) {
    cJSON *top = cJSON_Parse(ff_trie_find(scene->entries, ff_key_of(FF_ENTRY_SETTINGS, ""))->text);
    json->buffer->failed |= !top;
    ff_json_begin_object(json, key);
    FF_JSON_EACH(member, top) {
        ff_entry_kind kind = ff_section_kind(member->string);
        if (kind == FF_ENTRY_SETTINGS || cJSON_IsNull(member)) {
            ff_json_value(json, member->string, member);
        } else {
            write_map(scene, json, kind, numbered);
        }
    }
    ff_json_end_object(json);
    cJSON_Delete(top);
}

void ff_scene_write(const ff_scene *scene, ff_json_writer *json, const char *key) {
    write_scene(scene, json, key, false);
}

void ff_scene_write_numbered(const ff_scene *scene, ff_json_writer *json, const char *key) {
    write_scene(scene, json, key, true);
}

typedef struct {
    ff_scene_visitor *visit;
    void *context;
} differ;

static bool report_change(void *context, const ff_leaf *before, const ff_leaf *after) {
    const differ *diff = context;
    if (!after) {
        return diff->visit(diff->context, before->key.sort, before->key.name, (ff_bytes){0});
    }
    bool same = before && before->record.size == after->record.size &&
                memcmp(before->record.data, after->record.data, after->record.size) == 0;
    return same || diff->visit(diff->context, after->key.sort, after->key.name, after->record);
}

bool ff_scene_diff(const ff_scene *before, const ff_scene *after, ff_scene_visitor *visit,
                   void *context) {
    return ff_trie_diff(before ? before->entries : NULL, after->entries, report_change,
                        &(differ){visit, context});
}
