#include "protocol/json/merge.h"

#include <string.h>

#include "protocol/base/map.h"

enum { FEW_CHANGES = 16 }; // up to here, searching the patch beats hashing its keys

typedef struct {
    const cJSON *value;
    bool used;
} change;

// One object being merged.
typedef struct {
    ff_arena *arena;
    const ff_merge_rules *rules;
    const void *shape;
    change *changes;
    size_t change_count;
    ff_map index;
    cJSON **tail;
} merger;

static bool list_changes(merger *merge, const cJSON *patch) {
    merge->change_count = (size_t)cJSON_GetArraySize(patch);
    merge->changes = FF_NEW(merge->arena, change, merge->change_count);
    if (!merge->changes) {
        return false;
    }
    change *next = merge->changes;
    FF_JSON_EACH(member, patch) {
        next->value = member;
        if (merge->change_count > FEW_CHANGES &&
            !ff_map_put(&merge->index, FF_KEY(member->string), next)) {
            return false;
        }
        next++;
    }
    return true;
}

static change *find_change(const merger *merge, const char *key) {
    if (merge->change_count > FEW_CHANGES) {
        return ff_map_get(&merge->index, FF_KEY(key));
    }
    for (size_t at = 0; at < merge->change_count; at++) {
        if (strcmp(merge->changes[at].value->string, key) == 0) {
            return &merge->changes[at];
        }
    }
    return NULL;
}

// Adds a shallow copy, which shares its children with the original.
static bool append(merger *merge, char *key, const cJSON *value) {
    cJSON *copy = value ? ff_arena_copy(merge->arena, value, sizeof *value) : NULL;
    if (!copy) {
        return false;
    }
    copy->string = key;
    copy->next = NULL;
    copy->prev = NULL;
    *merge->tail = copy;
    merge->tail = &copy->next;
    return true;
}

static bool apply(merger *merge, const cJSON *member, const cJSON *patch) {
    if (cJSON_IsNull(patch)) {
        bool kept = merge->shape && merge->rules->keeps_null(merge->shape, patch->string);
        return !kept || append(merge, patch->string, patch);
    }
    const void *shape = merge->shape && cJSON_IsObject(patch)
                            ? merge->rules->descend(merge->shape, patch->string)
                            : NULL;
    return append(merge, patch->string,
                  ff_json_merge(merge->arena, member, patch, merge->rules, shape));
}

static bool merge_members(merger *merge, const cJSON *target, const cJSON *patch) {
    FF_JSON_EACH(member, target) {
        change *found = find_change(merge, member->string);
        if (found) {
            found->used = true;
            if (!apply(merge, member, found->value)) {
                return false;
            }
        } else if (!(merge->shape && merge->rules->displaces(merge->shape, patch, member)) &&
                   !append(merge, member->string, member)) {
            return false;
        }
    }
    for (size_t at = 0; at < merge->change_count; at++) {
        if (!merge->changes[at].used && !apply(merge, NULL, merge->changes[at].value)) {
            return false;
        }
    }
    return true;
}

const cJSON *ff_json_merge(ff_arena *arena, const cJSON *target, const cJSON *patch,
                           const ff_merge_rules *rules, const void *shape) {
    if (!cJSON_IsObject(patch)) {
        return patch;
    }
    cJSON *result = FF_NEW(arena, cJSON, 1);
    if (!result) {
        return NULL;
    }
    result->type = cJSON_Object;
    merger merge = {.arena = arena, .rules = rules, .shape = shape, .tail = &result->child};
    bool merged = list_changes(&merge, patch) &&
                  merge_members(&merge, cJSON_IsObject(target) ? target : NULL, patch);
    ff_map_free(&merge.index);
    return merged ? result : NULL;
}
