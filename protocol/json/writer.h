// Appends compact JSON to a buffer. Failure is the buffer's: check `failed` once at the end.
//
//     ff_json_writer json = {&buffer};
//     ff_json_begin_object(&json, NULL);
//     ff_json_string(&json, "name", name);
//     ff_json_end_object(&json);
//
// `key` names the member inside an object; it is NULL inside an array and at the top.
#pragma once

#include "protocol/base/buffer.h"

struct cJSON;

typedef struct {
    ff_buffer *buffer;
    bool follows; // the next value needs a comma
} ff_json_writer;

void ff_json_begin_object(ff_json_writer *json, const char *key);
void ff_json_end_object(ff_json_writer *json);
void ff_json_begin_array(ff_json_writer *json, const char *key);
void ff_json_end_array(ff_json_writer *json);

void ff_json_null(ff_json_writer *json, const char *key);
void ff_json_bool(ff_json_writer *json, const char *key, bool value);
void ff_json_integer(ff_json_writer *json, const char *key, int64_t value);
// Digits that read back as the same double, or the same float; null if it is not finite.
void ff_json_number(ff_json_writer *json, const char *key, double value);
void ff_json_float(ff_json_writer *json, const char *key, float value);
void ff_json_numbers(ff_json_writer *json, const char *key, const double *values, size_t count);
// NULL is null. Bytes that are not UTF-8 become U+FFFD.
void ff_json_string(ff_json_writer *json, const char *key, const char *text);
void ff_json_strings(ff_json_writer *json, const char *key, const char *const *texts, size_t count);
// Text that is JSON already.
void ff_json_raw(ff_json_writer *json, const char *key, const char *text);
// A whole tree, in which even a zero keeps its sign; NULL is null.
void ff_json_value(ff_json_writer *json, const char *key, const struct cJSON *value);
// The body of an application/problem+json reply: status, code, title, detail and pointer.
void ff_json_problem(ff_json_writer *json, const char *key, const ff_error *error);
