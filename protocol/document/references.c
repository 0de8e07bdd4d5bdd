#include "protocol/document/references.h"

#include <stdlib.h>

#include "protocol/document/scene_parts.h"
#include "protocol/fields/complain.h"
#include "protocol/record/record.h"
#include "protocol/view.h"

#define ID_PATTERN "^[0-9a-f]{64}$"

typedef struct {
    ff_asset_facts facts;
    const char **sorted[FF_MODEL_LIST_COUNT]; // each made at its first use
} known_asset;

ff_check ff_check_start(const ff_sources *sources) {
    ff_check check = {.sources = sources ? *sources : (ff_sources){0}};
    if (check.sources.limits) {
        check.limits = *check.sources.limits;
    } else {
        memset(&check.limits, UINT8_MAX, sizeof check.limits);
    }
    return check;
}

void ff_check_free(ff_check *check) {
    ff_map_free(&check->assets);
    ff_buffer_free(&check->uses);
    ff_arena_free(&check->arena);
}

static void note_use(ff_reader *reader, uint8_t sort, const char *name) {
    ff_check *check = reader->context;
    if (check) {
        ff_buffer_append(&check->uses, &sort, 1);
        ff_buffer_append(&check->uses, name, strlen(name) + 1);
    }
}

// Leaves `asset` NULL when assets go unchecked.
static bool find_asset(ff_reader *reader, const char *id, known_asset **asset) {
    ff_check *check = reader->context;
    *asset = check ? ff_map_get(&check->assets, FF_KEY(id)) : NULL;
    if (*asset || !check || !check->sources.find_asset) {
        return true;
    }
    known_asset *found = FF_NEW(&check->arena, known_asset, 1);
    if (!found) {
        return ff_fail_memory(reader->error);
    }
    if (!check->sources.find_asset(check->sources.asset_context, id, &check->arena, &found->facts,
                                   reader->error)) {
        if (reader->error->code == FF_ERR_NOT_FOUND) {
            ff_error_set(reader->error, FF_ERR_UNKNOWN_REFERENCE,
                         "no asset has the id %s; upload it first", id);
        }
        return false;
    }
    *asset = found;
    return ff_map_put(&check->assets, FF_KEY(id), found) || ff_fail_memory(reader->error);
}

static bool check_asset(ff_reader *reader, const char *id, ff_asset_kind kind,
                        ff_asset_kind other_kind) {
    static const char *const kinds[] = {"a model", "an image", "an environment", "a font"};
    if (strspn(id, "0123456789abcdef") != FF_ASSET_ID_LENGTH || id[FF_ASSET_ID_LENGTH]) {
        return ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                       "\"%s\" must be the id of an uploaded asset, 64 lower-case hex digits, "
                       "not \"%.80s\"",
                       reader->key, id);
    }
    note_use(reader, FF_SORT_ASSET, id);
    known_asset *asset;
    if (!find_asset(reader, id, &asset)) {
        return false;
    }
    return !asset || asset->facts.kind == kind || asset->facts.kind == other_kind ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE, "\"%s\" needs %s, but asset %s is %s",
                   reader->key, kinds[kind], id, kinds[asset->facts.kind]);
}

static bool check_model(ff_reader *reader, const cJSON *json, void *value) {
    (void)value;
    return check_asset(reader, json->valuestring, FF_ASSET_MODEL, FF_ASSET_MODEL);
}

static bool check_image(ff_reader *reader, const cJSON *json, void *value) {
    (void)value;
    return check_asset(reader, json->valuestring, FF_ASSET_IMAGE, FF_ASSET_ENVIRONMENT);
}

static bool check_panorama(ff_reader *reader, const cJSON *json, void *value) {
    (void)value;
    return check_asset(reader, json->valuestring, FF_ASSET_ENVIRONMENT, FF_ASSET_IMAGE);
}

static bool check_font(ff_reader *reader, const cJSON *json, void *value) {
    (void)value;
    return check_asset(reader, json->valuestring, FF_ASSET_FONT, FF_ASSET_FONT);
}

static bool check_material(ff_reader *reader, const cJSON *json, void *value) {
    (void)value;
    const ff_check *check = reader->context;
    const char *name = json->valuestring;
    note_use(reader, FF_ENTRY_MATERIAL, name);
    return !check || ff_trie_find(check->entries, ff_key_of(FF_ENTRY_MATERIAL, name)) ||
           ff_fail_no_entry(reader->error, check->entries, FF_ENTRY_MATERIAL, name);
}

static bool note_parent(ff_reader *reader, const cJSON *json, void *value) {
    (void)value;
    note_use(reader, FF_ENTRY_NODE, json->valuestring);
    return true;
}

const ff_type ff_model_id_type = {FF_TYPE_TEXT, .pattern = ID_PATTERN, .finish = check_model};
const ff_type ff_image_id_type = {FF_TYPE_TEXT, .pattern = ID_PATTERN, .finish = check_image};
const ff_type ff_panorama_id_type = {FF_TYPE_TEXT, .pattern = ID_PATTERN, .finish = check_panorama};
const ff_type ff_font_id_type = {FF_TYPE_TEXT, .pattern = ID_PATTERN, .finish = check_font};
const ff_type ff_material_name_type = {FF_TYPE_TEXT, .finish = check_material};
const ff_type ff_parent_name_type = {FF_TYPE_TEXT, .finish = note_parent};

static bool fail_no_such(ff_error *error, const char *lead, const char *noun,
                         const ff_nearest *nearest) {
    if (!nearest->best) {
        return ff_fail(error, FF_ERR_UNKNOWN_REFERENCE, "%s has no %s named \"%.120s\"", lead, noun,
                       nearest->wanted);
    }
    return ff_fail(error, FF_ERR_UNKNOWN_REFERENCE,
                   "%s has no %s named \"%.120s\"; the nearest is \"%.120s\"", lead, noun,
                   nearest->wanted, nearest->best);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool ff_check_model_name(ff_reader *reader, const char *id, ff_model_list list, const char *name) {
    static const char *const nouns[] = {"part", "animation", "variant", "material", "joint"};
    known_asset *asset;
    if (!find_asset(reader, id, &asset)) {
        return false;
    }
    if (!asset) {
        return true;
    }
    const ff_asset_facts *facts = &asset->facts;
    ff_names names = (ff_names[]){facts->parts, facts->animations, facts->variants,
                                  facts->materials, facts->joints}[list];
    if (!names.items) {
        return true;
    }
    if (!asset->sorted[list]) {
        ff_check *check = reader->context;
        asset->sorted[list] = ff_arena_copy(&check->arena, names.items, names.count * sizeof name);
        if (!asset->sorted[list]) {
            return ff_fail_memory(reader->error);
        }
        qsort(asset->sorted[list], names.count, sizeof name, compare_names);
    }
    if (bsearch(&name, asset->sorted[list], names.count, sizeof name, compare_names)) {
        return true;
    }
    ff_nearest nearest = {.wanted = name};
    for (size_t index = 0; index < names.count; index++) {
        ff_nearest_offer(&nearest, names.items[index]);
    }
    return fail_no_such(reader->error, "the model", nouns[list], &nearest);
}

bool ff_check_animation_index(ff_reader *reader, const char *id, uint32_t index) {
    known_asset *asset;
    if (!find_asset(reader, id, &asset)) {
        return false;
    }
    return !asset || !asset->facts.animations.items || index < asset->facts.animations.count ||
           ff_fail(reader->error, FF_ERR_UNKNOWN_REFERENCE,
                   "the model has %zu animations, so none has the index %u",
                   asset->facts.animations.count, index);
}

static bool is_model_camera(const ff_check *check, const char *id, const char *part) {
    const known_asset *asset = ff_map_get(&check->assets, FF_KEY(id));
    bool found = !asset || !asset->facts.cameras.items;
    for (size_t at = 0; !found && at < asset->facts.cameras.count; at++) {
        found = strcmp(asset->facts.cameras.items[at], part) == 0;
    }
    return found;
}

bool ff_check_carrier(ff_reader *reader, const ff_leaf *node, const char *part, bool *is_camera) {
    ff_check *check = reader->context;
    check->work += node->record.size;
    ff_entry *entry = ff_record_read_entry(node->record, reader->error);
    if (!entry) {
        return false;
    }
    const char *model = entry->node->asset;
    bool sound =
        model ? ff_check_model_name(reader, model, FF_MODEL_PART, part)
              : ff_fail(reader->error, FF_ERR_UNKNOWN_REFERENCE,
                        "the node \"%.120s\" has no model, so it has no \"part\"", node->key.name);
    *is_camera = sound && is_model_camera(check, model, part);
    free(entry);
    return sound || ff_fail_within(reader->error, "part");
}

void ff_note_carrier(ff_reader *reader, const char *name) {
    note_use(reader, FF_SORT_CARRIER, name);
}

ff_uint32s ff_check_model_ids(const ff_check *check, const char *id) {
    const known_asset *asset = ff_map_get(&check->assets, FF_KEY(id));
    return asset ? asset->facts.ids : (ff_uint32s){0};
}

bool ff_fail_no_entry(ff_error *error, const ff_trie *entries, ff_entry_kind kind,
                      const char *name) {
    ff_nearest nearest = {.wanted = name};
    ff_leaves leaves = {0};
    if (ff_list_entries(entries, kind, &leaves)) {
        for (size_t index = 0; index < leaves.count; index++) {
            ff_nearest_offer(&nearest, leaves.items[index]->key.name);
        }
    }
    free(leaves.items);
    return fail_no_such(error, "the scene", ff_sections[kind].noun, &nearest);
}
