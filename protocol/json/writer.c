#include "protocol/json/writer.h"

#include <math.h>
#include <string.h>

#include "protocol/base/utf8.h"
#include "protocol/json/digits.h"
#include "protocol/json/parse.h"

static void append_escaped(ff_buffer *buffer, const char *text, size_t size) {
    size_t plain = 0;
    for (size_t at = 0; at < size; at++) {
        unsigned char letter = (unsigned char)text[at];
        if (letter >= ' ' && letter != '"' && letter != '\\') {
            continue;
        }
        ff_buffer_append(buffer, text + plain, at - plain);
        plain = at + 1;
        if (letter == '\n') {
            ff_buffer_append_text(buffer, "\\n");
        } else {
            ff_buffer_printf(buffer, letter < ' ' ? "\\u%04x" : "\\%c", letter);
        }
    }
    ff_buffer_append(buffer, text + plain, size - plain);
}

// Most texts, and nearly all keys, are short and need no escape or check.
static bool append_plain_string(ff_buffer *buffer, const char *text) {
    size_t size = 0;
    while (text[size] >= ' ' && text[size] <= '~' && text[size] != '"' && text[size] != '\\') {
        size++;
    }
    char *added = text[size] ? NULL : ff_buffer_extend(buffer, size + 2);
    if (added) {
        added[0] = added[size + 1] = '"';
        memcpy(added + 1, text, size);
    }
    return added != NULL;
}

static void append_letter(ff_buffer *buffer, char letter) {
    char *added = ff_buffer_extend(buffer, 1);
    if (added) {
        *added = letter;
    }
}

static void append_string(ff_buffer *buffer, const char *text) {
    if (append_plain_string(buffer, text)) {
        return;
    }
    append_letter(buffer, '"');
    size_t size = strlen(text);
    for (size_t at = 0; at < size; at++) {
        size_t valid = ff_utf8_valid_prefix(text + at, size - at);
        append_escaped(buffer, text + at, valid);
        at += valid;
        if (at < size) {
            ff_buffer_append_text(buffer, "\xEF\xBF\xBD");
        }
    }
    append_letter(buffer, '"');
}

static void begin_value(ff_json_writer *json, const char *key) {
    if (json->follows) {
        append_letter(json->buffer, ',');
    }
    json->follows = true;
    if (key) {
        append_string(json->buffer, key);
        append_letter(json->buffer, ':');
    }
}

void ff_json_raw(ff_json_writer *json, const char *key, const char *text) {
    begin_value(json, key);
    ff_buffer_append_text(json->buffer, text);
}

void ff_json_begin_object(ff_json_writer *json, const char *key) {
    ff_json_raw(json, key, "{");
    json->follows = false;
}

void ff_json_end_object(ff_json_writer *json) {
    append_letter(json->buffer, '}');
    json->follows = true;
}

void ff_json_begin_array(ff_json_writer *json, const char *key) {
    ff_json_raw(json, key, "[");
    json->follows = false;
}

void ff_json_end_array(ff_json_writer *json) {
    append_letter(json->buffer, ']');
    json->follows = true;
}

void ff_json_null(ff_json_writer *json, const char *key) {
    ff_json_raw(json, key, "null");
}

void ff_json_bool(ff_json_writer *json, const char *key, bool value) {
    ff_json_raw(json, key, value ? "true" : "false");
}

void ff_json_integer(ff_json_writer *json, const char *key, int64_t value) {
    char text[FF_DIGITS_SIZE];
    char *first = text + sizeof text;
    *--first = '\0';
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--first = (char)('0' + rest % 10);
    } while (rest /= 10);
    if (value < 0) {
        *--first = '-';
    }
    ff_json_raw(json, key, first);
}

static bool is_integer(double value) {
    return fabs(value) <= 1e15 && value == (double)(int64_t)value;
}

void ff_json_number(ff_json_writer *json, const char *key, double value) {
    char text[FF_DIGITS_SIZE] = "null";
    if (is_integer(value)) {
        ff_json_integer(json, key, (int64_t)value);
        return;
    }
    if (isfinite(value)) {
        ff_double_digits(value, text);
    }
    ff_json_raw(json, key, text);
}

void ff_json_float(ff_json_writer *json, const char *key, float value) {
    char text[FF_DIGITS_SIZE] = "null";
    if (isfinite(value)) {
        ff_float_digits(value, text);
    }
    ff_json_raw(json, key, text);
}

void ff_json_numbers(ff_json_writer *json, const char *key, const double *values, size_t count) {
    ff_json_begin_array(json, key);
    for (size_t index = 0; index < count; index++) {
        ff_json_number(json, NULL, values[index]);
    }
    ff_json_end_array(json);
}

void ff_json_string(ff_json_writer *json, const char *key, const char *text) {
    if (!text) {
        ff_json_null(json, key);
        return;
    }
    begin_value(json, key);
    append_string(json->buffer, text);
}

void ff_json_strings(ff_json_writer *json, const char *key, const char *const *texts,
                     size_t count) {
    ff_json_begin_array(json, key);
    for (size_t index = 0; index < count; index++) {
        ff_json_string(json, NULL, texts[index]);
    }
    ff_json_end_array(json);
}

void ff_json_value(ff_json_writer *json, const char *key, const cJSON *value) {
    if (cJSON_IsNumber(value) && value->valuedouble == 0 && signbit(value->valuedouble)) {
        ff_json_raw(json, key, "-0.0");
    } else if (cJSON_IsNumber(value) && !value->valuestring) {
        ff_json_number(json, key, value->valuedouble);
    } else if (cJSON_IsNumber(value) || cJSON_IsRaw(value)) {
        ff_json_raw(json, key, value->valuestring);
    } else if (cJSON_IsString(value)) {
        ff_json_string(json, key, value->valuestring);
    } else if (cJSON_IsObject(value)) {
        ff_json_begin_object(json, key);
        FF_JSON_EACH(member, value) {
            ff_json_value(json, member->string, member);
        }
        ff_json_end_object(json);
    } else if (cJSON_IsArray(value)) {
        ff_json_begin_array(json, key);
        FF_JSON_EACH(item, value) {
            ff_json_value(json, NULL, item);
        }
        ff_json_end_array(json);
    } else if (cJSON_IsBool(value)) {
        ff_json_bool(json, key, cJSON_IsTrue(value));
    } else {
        ff_json_null(json, key);
    }
}

void ff_json_problem(ff_json_writer *json, const char *key, const ff_error *error) {
    ff_json_begin_object(json, key);
    ff_json_integer(json, "status", ff_code_status(error->code));
    ff_json_string(json, "code", ff_code_name(error->code));
    ff_json_string(json, "title", ff_code_meaning(error->code));
    ff_json_string(json, "detail", error->detail);
    ff_json_string(json, "pointer", error->pointer);
    ff_json_end_object(json);
}
