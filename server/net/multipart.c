#include "server/net/multipart.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_BOUNDARY = 70 };

static ff_bytes skip(ff_bytes bytes, size_t count) {
    return (ff_bytes){bytes.data + count, bytes.size - count};
}

static ff_bytes skip_blanks(ff_bytes bytes) {
    while (bytes.size > 0 && (*bytes.data == ' ' || *bytes.data == '\t')) {
        bytes = skip(bytes, 1);
    }
    return bytes;
}

// If the bytes begin with the text, in any letter case, drops it from them.
static bool take_prefix(ff_bytes *bytes, const char *text) {
    size_t length = strlen(text);
    if (bytes->size < length || strncasecmp((const char *)bytes->data, text, length) != 0) {
        return false;
    }
    *bytes = skip(*bytes, length);
    return true;
}

// Moves what precedes the mark from `rest` to `before`, and drops the mark. Without a mark, moves
// everything and returns false.
static bool take_until(ff_bytes *rest, const char *mark, ff_bytes *before) {
    const uint8_t *found = rest->size ? memmem(rest->data, rest->size, mark, strlen(mark)) : NULL;
    *before = (ff_bytes){rest->data, found ? (size_t)(found - rest->data) : rest->size};
    if (rest->size) {
        *rest = skip(*rest, before->size + (found ? strlen(mark) : 0));
    }
    return found;
}

// Finds `; key=value` in a header's value. `key` includes the equals sign.
static bool find_parameter(ff_bytes header, const char *key, ff_bytes *value) {
    ff_bytes ignored;
    while (take_until(&header, ";", &ignored)) {
        header = skip_blanks(header);
        bool wanted = take_prefix(&header, key);
        if (!wanted) {
            take_until(&header, "=", &ignored);
        }
        ff_bytes rest = header;
        if (take_prefix(&header, "\"")) {
            take_until(&header, "\"", value);
        } else {
            take_until(&rest, ";", value);
        }
        if (wanted) {
            return true;
        }
    }
    return false;
}

static bool read_field(ff_bytes part, ff_form_field *field, ff_error *error) {
    bool named = false;
    ff_bytes line;
    while (take_until(&part, "\r\n", &line) && line.size > 0) {
        if (take_prefix(&line, "Content-Disposition:")) {
            named = find_parameter(line, "name=", &field->name);
        }
    }
    field->content = part;
    return named || ff_fail(error, FF_ERR_BAD_REQUEST, "a part of the form has no name");
}

bool ff_form_read(const char *content_type, ff_bytes body, ff_form *form, ff_error *error) {
    ff_bytes type = {(const uint8_t *)content_type, content_type ? strlen(content_type) : 0};
    ff_bytes boundary;
    if (!take_prefix(&type, "multipart/form-data") ||
        !find_parameter(type, "boundary=", &boundary) || boundary.size == 0 ||
        boundary.size > LONGEST_BOUNDARY) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "the Content-Type must be multipart/form-data with a boundary");
    }
    char delimiter[sizeof "\r\n--" + LONGEST_BOUNDARY];
    snprintf(delimiter, sizeof delimiter, "\r\n--%.*s", (int)boundary.size, boundary.data);

    form->count = 0;
    ff_bytes part;
    bool delimited = take_until(&body, delimiter + strlen("\r\n"), &part);
    while (delimited && !take_prefix(&body, "--")) {
        body = skip_blanks(body);
        delimited = take_prefix(&body, "\r\n") && take_until(&body, delimiter, &part);
        if (form->count == FF_FORM_FIELDS) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "the form has more than %d fields",
                           FF_FORM_FIELDS);
        }
        if (delimited && !read_field(part, &form->fields[form->count++], error)) {
            return false;
        }
    }
    return delimited || ff_fail(error, FF_ERR_BAD_REQUEST, "the form lacks its closing boundary");
}

const ff_bytes *ff_form_find(const ff_form *form, const char *name) {
    for (size_t i = 0; i < form->count; i++) {
        const ff_form_field *field = &form->fields[i];
        if (field->name.size == strlen(name) && !memcmp(field->name.data, name, field->name.size)) {
            return &field->content;
        }
    }
    return NULL;
}
