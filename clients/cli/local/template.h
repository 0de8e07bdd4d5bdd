// File names with fields in braces, such as "{model}/{frame:04}.png".
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"

// A list of fields ends with a NULL name. Where `text` is NULL the value is `number`, which is
// padded with zeros to six digits, or to as many as follow a colon.
typedef struct {
    const char *name;
    const char *text;
    size_t number;
} ff_template_field;

// "{{" and "}}" are single braces. A field that is not listed is FF_ERR_INVALID_VALUE.
char *ff_template_fill(ff_arena *arena, const char *pattern, const ff_template_field *fields,
                       ff_error *error);
bool ff_template_uses(const char *pattern, const char *name);
