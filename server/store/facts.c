#include "server/store/facts.h"

#include <stdlib.h>

#include "protocol/json/parse.h"

enum { CACHE_BYTES = 64 << 20, CACHE_ENTRIES = 65536 };

// In the order of ff_asset_kind, and of the lists in ff_asset_facts.
static const char *const kind_names[] = {"model", "image", "environment", "font"};
static const char *const list_keys[] = {"parts",     "animations", "variants",
                                        "materials", "joints",     "cameras"};
enum { LIST_COUNT = FF_COUNT(list_keys) };

// One block, so that a look-up is one copy.
typedef struct {
    ff_asset_kind kind;
    bool is_z_up, is_outdated;
    size_t counts[LIST_COUNT];
    size_t id_count;
    double seen_at;
    size_t size;
    char content[]; // the ids, then the names of all lists, each with its NUL
} packed_facts;

static bool unpack(const packed_facts *packed, ff_arena *arena, ff_asset_facts *facts,
                   ff_error *error) {
    ff_names *lists[LIST_COUNT] = {&facts->parts,     &facts->animations, &facts->variants,
                                   &facts->materials, &facts->joints,     &facts->cameras};
    const uint32_t *ids = ff_arena_copy(arena, packed->content, packed->size);
    const char *name = ids ? (const char *)(ids + packed->id_count) : NULL;
    facts->ids = (ff_uint32s){ids, packed->id_count};
    for (size_t list = 0; list < LIST_COUNT; list++) {
        const char **items = FF_NEW(arena, const char *, packed->counts[list]);
        if (!name || !items) {
            return ff_fail_memory(error);
        }
        for (size_t i = 0; i < packed->counts[list]; i++) {
            items[i] = name;
            name += strlen(name) + 1;
        }
        *lists[list] = (ff_names){items, packed->counts[list]};
    }
    facts->kind = packed->kind;
    facts->is_z_up = packed->is_z_up;
    return true;
}

static bool read_kind(const cJSON *description, ff_asset_kind *kind) {
    const char *name = cJSON_GetStringValue(ff_json_member(description, "kind"));
    for (size_t i = 0; name && i < FF_COUNT(kind_names); i++) {
        if (strcmp(name, kind_names[i]) == 0) {
            *kind = (ff_asset_kind)i;
            return true;
        }
    }
    return false;
}

// A list's item is a name, or an object that has one.
static packed_facts *pack(const cJSON *description, ff_asset_kind kind) {
    const char *up = cJSON_GetStringValue(ff_json_member(description, "up"));
    packed_facts head = {.kind = kind, .is_z_up = up && *up == 'z'};
    head.is_outdated = kind == FF_ASSET_MODEL && !ff_json_member(description, "joints");
    ff_buffer block = {0};
    ff_buffer_extend(&block, offsetof(packed_facts, content));
    const cJSON *ids = ff_json_member(description, "ids");
    FF_JSON_EACH(id, ids) {
        if (id->valueint > 0 && id->valueint <= UINT16_MAX) {
            ff_buffer_append(&block, &(uint32_t){(uint32_t)id->valueint}, sizeof(uint32_t));
            head.id_count++;
        }
    }
    for (size_t list = 0; list < LIST_COUNT; list++) {
        const cJSON *items = ff_json_member(description, list_keys[list]);
        FF_JSON_EACH(item, items) {
            const char *name =
                cJSON_GetStringValue(cJSON_IsObject(item) ? ff_json_member(item, "name") : item);
            ff_buffer_append(&block, name ? name : "", name ? strlen(name) + 1 : 1);
            head.counts[list]++;
        }
    }
    if (block.failed) {
        ff_buffer_free(&block);
        return NULL;
    }
    head.size = block.size - offsetof(packed_facts, content);
    return memcpy(block.data, &head, offsetof(packed_facts, content));
}

static void empty(ff_facts_cache *cache) {
    size_t cursor = 0;
    for (void *packed; (packed = ff_map_next(&cache->by_id, &cursor));) {
        free(packed);
    }
    ff_map_free(&cache->by_id);
    cache->bytes = 0;
}

// Takes `packed` over. A full cache starts afresh: what is in use comes back at one read each.
static void keep(ff_facts_cache *cache, const char *id, packed_facts *packed) {
    pthread_mutex_lock(&cache->mutex);
    if (cache->bytes > CACHE_BYTES || cache->by_id.count >= CACHE_ENTRIES) {
        empty(cache);
    }
    if (!ff_map_get(&cache->by_id, FF_KEY(id)) && ff_map_put(&cache->by_id, FF_KEY(id), packed)) {
        cache->bytes += packed->size;
    } else {
        free(packed);
    }
    pthread_mutex_unlock(&cache->mutex);
}

bool ff_facts_recall(ff_facts_cache *cache, const char *id, ff_arena *arena, ff_asset_facts *facts,
                     ff_error *error) {
    pthread_mutex_lock(&cache->mutex);
    const packed_facts *packed = ff_map_get(&cache->by_id, FF_KEY(id));
    bool recalled = packed ? unpack(packed, arena, facts, error)
                           : ff_fail(error, FF_ERR_NOT_FOUND, "asset %s is not in memory", id);
    pthread_mutex_unlock(&cache->mutex);
    return recalled;
}

bool ff_facts_are_outdated(ff_facts_cache *cache, const char *id) {
    pthread_mutex_lock(&cache->mutex);
    const packed_facts *packed = ff_map_get(&cache->by_id, FF_KEY(id));
    bool is_outdated = packed && packed->is_outdated;
    pthread_mutex_unlock(&cache->mutex);
    return is_outdated;
}

bool ff_facts_learn(ff_facts_cache *cache, const char *id, ff_bytes description, ff_arena *arena,
                    ff_asset_facts *facts, ff_error *error) {
    cJSON *json = ff_json_parse(description, NULL, error);
    if (!json && error->code == FF_ERR_OUT_OF_MEMORY) {
        return false;
    }
    ff_asset_kind kind;
    bool sound = read_kind(json, &kind);
    packed_facts *packed = sound ? pack(json, kind) : NULL;
    cJSON_Delete(json);
    if (!packed) {
        return sound
                   ? ff_fail_memory(error)
                   : ff_fail(error, FF_ERR_INTERNAL, "the description of asset %s is damaged", id);
    }
    bool unpacked = unpack(packed, arena, facts, error);
    keep(cache, id, packed);
    return unpacked;
}

void ff_facts_note_seen(ff_facts_cache *cache, const char *id, double time) {
    pthread_mutex_lock(&cache->mutex);
    packed_facts *packed = ff_map_get(&cache->by_id, FF_KEY(id));
    if (packed && time > packed->seen_at) {
        packed->seen_at = time;
    }
    pthread_mutex_unlock(&cache->mutex);
}

double ff_facts_seen_at(ff_facts_cache *cache, const char *id) {
    pthread_mutex_lock(&cache->mutex);
    const packed_facts *packed = ff_map_get(&cache->by_id, FF_KEY(id));
    double time = packed ? packed->seen_at : 0;
    pthread_mutex_unlock(&cache->mutex);
    return time;
}

void ff_facts_forget(ff_facts_cache *cache, const char *id) {
    pthread_mutex_lock(&cache->mutex);
    packed_facts *packed = ff_map_remove(&cache->by_id, FF_KEY(id));
    cache->bytes -= packed ? packed->size : 0;
    pthread_mutex_unlock(&cache->mutex);
    free(packed);
}

void ff_facts_cache_free(ff_facts_cache *cache) {
    empty(cache);
    pthread_mutex_destroy(&cache->mutex);
}
