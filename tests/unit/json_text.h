// JSON for tests, written with ' in place of " so that it needs no backslashes.
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/document/scene.h"
#include "tests/unit/unit.h"

// Returns a text for free().
static inline char *with_double_quotes(const char *text) {
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    return copy;
}

// Returns a tree for cJSON_Delete.
FF_PRINTF(1) static inline cJSON *json_of(const char *format, ...) {
    char *written;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&written, format, arguments);
    va_end(arguments);
    ck_assert_int_ge(length, 0);
    char *text = with_double_quotes(written);
    ff_error error;
    cJSON *json = ff_json_parse((ff_bytes){(uint8_t *)text, (size_t)length}, NULL, &error);
    ck_assert_msg(json, "%s: %.300s", error.detail, text);
    free(text);
    free(written);
    return json;
}

// Also frees the buffer.
static inline void assert_written(ff_buffer *written, const char *expected) {
    char *text = with_double_quotes(expected);
    ck_assert_str_eq((const char *)written->data, text);
    free(text);
    ff_buffer_free(written);
}

static inline void assert_scene_is(const ff_scene *scene, const char *expected) {
    ff_buffer written = {0};
    ff_scene_write(scene, &(ff_json_writer){&written}, NULL);
    assert_written(&written, expected);
}

static inline void assert_error(const ff_error *error, ff_code code, const char *pointer,
                                const char *words) {
    char *wanted = with_double_quotes(words);
    ck_assert_msg(error->code == code && strcmp(error->pointer, pointer) == 0 &&
                      strstr(error->detail, wanted),
                  "expected %s at \"%s\" with <%s>, got %s at \"%s\": %s", ff_code_name(code),
                  pointer, wanted, ff_code_name(error->code), error->pointer, error->detail);
    free(wanted);
}
