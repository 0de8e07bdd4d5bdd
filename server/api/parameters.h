// Reads a URL's query, or a form's fields, by a field table. Any thread.
#pragma once

#include "protocol/fields/type.h"
#include "server/net/head.h"

// Returns the struct, in `arena`, or NULL. Its texts lie in `*tree`, which is the caller's to
// delete even after a failure.
const void *ff_read_parameters(const ff_type *type, const ff_pair *pairs, size_t count,
                               cJSON **tree, ff_arena *arena, ff_error *error);

// Rows for the tables of routes that take a signature, which is checked before they are read.
#define FF_URL_FIELDS(type)                                                                        \
    {"v", FF_AT(type, ignored), &ff_text_type,                                                     \
     "Any text; it has no effect but to get past caches"},                                         \
        {"expires", FF_AT(type, ignored), &ff_text_type,                                           \
         "When the signature ends, in Unix seconds"},                                              \
    {                                                                                              \
        "sig", FF_AT(type, ignored), &ff_text_type, "An HMAC of the URL, in place of the token"    \
    }
