// Strict JSON (RFC 8259) as cJSON trees. Any thread.
#pragma once

#include <cjson/cJSON.h>

#include "protocol/base/buffer.h"
#include "protocol/limits.h"

// Returns a tree for cJSON_Delete, or NULL. The text needs no final NUL and may begin with a BOM.
// Bad syntax, bad UTF-8 and \u0000 are refused with a line and a column; repeated keys and numbers
// beyond a double with a pointer. The three json_ limits are checked before any memory is spent;
// with NULL `limits` only cJSON's own depth counts. An integer too long for a double keeps its
// digits in `valuestring`, so that ids and timestamps are written back as they came.
cJSON *ff_json_parse(ff_bytes text, const ff_limits *limits, ff_error *error);

// An object's member; NULL if it is absent or null, or if `object` is no object. Linear time.
const cJSON *ff_json_member(const cJSON *object, const char *key);

#define FF_JSON_EACH(member, container)                                                            \
    for (const cJSON *member = (container) ? (container)->child : NULL; member;                    \
         member = member->next)
