// A request's line and headers, taken apart. Any thread may read one.
#pragma once

#include "protocol/base/buffer.h"

typedef struct {
    const char *name;
    const char *value;
} ff_pair;

typedef FF_ARRAY(ff_pair) ff_pairs;

// Starts as {0}. Its strings hold no NUL, but need not be UTF-8.
typedef struct {
    const char *method;
    const char *path; // percent-decoded
    ff_pairs query;   // percent-decoded, in order
    ff_pairs headers;
    uint64_t content_length; // 0 if `chunked`
    bool chunked;
    bool keep_alive;
    bool expects_continue;
    bool http_1_0;
    ff_buffer text; // holds the strings
} ff_head;

// Fills `path`, `query` and `headers` from `text`: the target, then each header's name and value,
// all ended by NULs.
bool ff_head_split(ff_head *head, ff_error *error);
void ff_head_free(ff_head *head);

// The first value of that name, or NULL. Header names match in any letter case.
const char *ff_head_header(const ff_head *head, const char *name);
const char *ff_head_parameter(const ff_head *head, const char *name);

// Whether a comma-separated header, on any of its lines, has this item, in any letter case and
// with any parameters but q=0.
bool ff_head_lists(const ff_head *head, const char *name, const char *item);

// Whether a header such as If-None-Match is "*" or names this entity tag, given without quotes.
bool ff_head_has_tag(const ff_head *head, const char *name, const char *tag);

// Appends the text with all but RFC 3986's unreserved characters percent-encoded.
void ff_url_encode(ff_buffer *out, const char *text);
