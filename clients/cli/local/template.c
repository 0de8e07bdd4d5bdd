#include "clients/cli/local/template.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_DIGITS = 6, MOST_DIGITS = 20 };

// `inside` is what follows a "{".
static bool is_field(const char *inside, const char *name) {
    return strcspn(inside, ":}") == strlen(name) && strncmp(inside, name, strlen(name)) == 0;
}

static bool fail_unknown(const char *pattern, const char *inside, const ff_template_field *fields,
                         ff_error *error) {
    ff_buffer known = {0};
    for (; fields->name; fields++) {
        ff_buffer_printf(&known, " {%s}", fields->name);
    }
    ff_error_set(error, FF_ERR_INVALID_VALUE, "the file name \"%s\" has {%.*s}; it may have%s",
                 pattern, (int)strcspn(inside, "}"), inside, known.data ? (char *)known.data : "");
    ff_buffer_free(&known);
    return false;
}

// Moves `*at` from a field's opening brace to its closing one.
static bool append_field(ff_buffer *out, const char *pattern, const char **at,
                         const ff_template_field *fields, ff_error *error) {
    const ff_template_field *field = fields;
    while (field->name && !is_field(*at + 1, field->name)) {
        field++;
    }
    if (!field->name) {
        return fail_unknown(pattern, *at + 1, fields, error);
    }
    *at += 1 + strlen(field->name);
    long digits = DEFAULT_DIGITS;
    if (**at == ':' && !field->text) {
        char *end;
        digits = strtol(*at + 1, &end, 10);
        *at = end + (*end == 'd'); // as in Python's {frame:04d}
    }
    if (**at != '}' || digits < 0 || digits > MOST_DIGITS) {
        return ff_fail(
            error, FF_ERR_INVALID_VALUE,
            "in the file name \"%s\", write {%s}; only a number takes a width, such as :04",
            pattern, field->name);
    }
    if (field->text) {
        ff_buffer_append_text(out, field->text);
    } else {
        ff_buffer_printf(out, "%0*zu", (int)digits, field->number);
    }
    return true;
}

char *ff_template_fill(ff_arena *arena, const char *pattern, const ff_template_field *fields,
                       ff_error *error) {
    ff_buffer out = {0};
    bool ok = true;
    for (const char *at = pattern; ok && *at; at++) {
        bool is_doubled = (at[0] == '{' || at[0] == '}') && at[1] == at[0];
        if (at[0] == '{' && !is_doubled) {
            ok = append_field(&out, pattern, &at, fields, error);
        } else {
            ff_buffer_append(&out, at, 1);
            at += is_doubled;
        }
    }
    char *name = ok && !out.failed ? ff_arena_text(arena, out.size ? (char *)out.data : "") : NULL;
    ff_buffer_free(&out);
    if (ok && !name) {
        ff_error_set(error, FF_ERR_OUT_OF_MEMORY, "out of memory");
    }
    return name;
}

bool ff_template_uses(const char *pattern, const char *name) {
    for (const char *at = pattern; (at = strchr(at, '{')); at += at[1] == '{' ? 2 : 1) {
        if (is_field(at + 1, name)) {
            return true;
        }
    }
    return false;
}
