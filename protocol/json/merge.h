// JSON Merge Patch (RFC 7396), in time linear in the objects that the patch touches. Any thread.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/json/parse.h"

// What a merge does beyond the RFC. A shape is the caller's description of an object.
typedef struct {
    // The shape of the object's member; NULL where plain merging will do.
    const void *(*descend)(const void *shape, const char *key);
    // Whether the patch removes a member of the target that it does not name.
    bool (*displaces)(const void *shape, const cJSON *patch, const cJSON *member);
    // Whether a null for this key stays in the result, so that its reader can refuse the key.
    bool (*keeps_null)(const void *shape, const char *key);
} ff_merge_rules;

// Changes neither tree. The result is made of `arena` and of both trees, so it lasts no longer
// than they do and is not for cJSON_Delete. Members keep their order, and new ones follow.
// `target` may be NULL, and so may `rules` and `shape` together. NULL if there is no memory.
const cJSON *ff_json_merge(ff_arena *arena, const cJSON *target, const cJSON *patch,
                           const ff_merge_rules *rules, const void *shape);
