// Reads a multipart/form-data body (RFC 7578) that is in memory. Any thread.
#pragma once

#include "protocol/base/buffer.h"

enum { FF_FORM_FIELDS = 64 };

// Both lie within the body.
typedef struct {
    ff_bytes name;
    ff_bytes content;
} ff_form_field;

typedef struct {
    ff_form_field fields[FF_FORM_FIELDS];
    size_t count;
} ff_form;

// `content_type` is the request's header, or NULL.
bool ff_form_read(const char *content_type, ff_bytes body, ff_form *form, ff_error *error);

// The content of the first field of that name, or NULL.
const ff_bytes *ff_form_find(const ff_form *form, const char *name);
