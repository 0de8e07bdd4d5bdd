#include "protocol/fields/complain.h"

#include <ctype.h>
#include <string.h>

#include "protocol/base/maths.h"

enum { COMPARED_LETTERS = 48 };

// Edits, of which swapping two neighbours is one, in the first letters and without regard to case.
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, COMPARED_LETTERS);
    size_t b_length = strnlen(b, COMPARED_LETTERS);
    uint8_t cost[COMPARED_LETTERS + 1][COMPARED_LETTERS + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            bool differ = tolower((uint8_t)a[i - 1]) != tolower((uint8_t)b[j - 1]);
            int least = FF_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            least = FF_MIN(least, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                least = FF_MIN(least, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[a_length][b_length];
}

void ff_nearest_offer(ff_nearest *nearest, const char *candidate) {
    // A whole name inside the other, as in "base_color", counts as between one edit and two.
    enum { EDIT = 64, SHORTEST_PART = 3 };
    size_t edits = edit_distance(nearest->wanted, candidate);
    bool contains =
        (strlen(candidate) > SHORTEST_PART && strcasestr(nearest->wanted, candidate)) ||
        (strlen(nearest->wanted) >= SHORTEST_PART && strcasestr(candidate, nearest->wanted));
    size_t distance = contains && edits > 1 ? EDIT + edits : EDIT * edits;
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

bool ff_complain_unknown(ff_reader *reader, const ff_type *type, const char *key) {
    ff_nearest nearest = {.wanted = key};
    for (size_t index = 0; index < type->count; index++) {
        ff_nearest_offer(&nearest, type->fields[index].key);
    }
    return ff_fail_at(reader, key, FF_ERR_UNKNOWN_FIELD,
                      "unknown field \"%.80s\"; the nearest known one is \"%s\"", key,
                      nearest.best ? nearest.best : "");
}

static void describe_range(ff_buffer *text, const ff_type *type) {
    if (!type->ranged) {
        return;
    }
    if (isfinite(type->min) && isfinite(type->max) && !type->above && !type->below) {
        ff_buffer_printf(text, " from %.10g to %.10g", type->min, type->max);
        return;
    }
    if (isfinite(type->min)) {
        ff_buffer_printf(text, " %s %.10g", type->above ? "above" : "of at least", type->min);
    }
    if (isfinite(type->max)) {
        ff_buffer_printf(text, "%s %s %.10g", isfinite(type->min) ? " and" : "",
                         type->below ? "below" : "at most", type->max);
    }
}

static void describe_names(ff_buffer *text, const ff_type *type) {
    const char *lead = "one of ";
    for (size_t index = 0; index < type->count; index++) {
        if (type->names[index]) {
            ff_buffer_printf(text, "%s\"%s\"", lead, type->names[index]);
            lead = ", ";
        }
    }
}

static void describe_type(ff_buffer *text, const ff_type *type) {
    switch (type->kind) {
    case FF_TYPE_BOOL:
        ff_buffer_append_text(text, "true or false");
        break;
    case FF_TYPE_FLOAT:
    case FF_TYPE_DOUBLE:
        ff_buffer_append_text(text, "a number");
        describe_range(text, type);
        break;
    case FF_TYPE_UINT32:
        ff_buffer_printf(text, "a whole number from %.0f to %.0f", type->ranged ? type->min : 0,
                         type->ranged ? fmin(type->max, UINT32_MAX) : UINT32_MAX);
        break;
    case FF_TYPE_TEXT:
        ff_buffer_append_text(text, "a string");
        break;
    case FF_TYPE_ENUM:
        describe_names(text, type);
        break;
    case FF_TYPE_COLOR:
        ff_buffer_append_text(text, "a colour (\"#rrggbb\", \"#rrggbbaa\", [r,g,b] or [r,g,b,a])");
        break;
    case FF_TYPE_ARRAY:
        ff_buffer_printf(text, "a list of %zu %s", type->count,
                         type->item->kind == FF_TYPE_ARRAY ? "lists" : "numbers");
        break;
    case FF_TYPE_LIST:
        ff_buffer_append_text(text, type->ranged ? "a list with a length" : "a list");
        describe_range(text, type);
        break;
    case FF_TYPE_EITHER:
        for (size_t index = 0; index < type->count; index++) {
            ff_buffer_append_text(text, index ? " or " : "");
            describe_type(text, type->fields[index].type);
        }
        break;
    case FF_TYPE_POINTER:
    case FF_TYPE_CUSTOM:
    case FF_TYPE_JSON:
        describe_type(text, type->item);
        break;
    case FF_TYPE_MAP:
    case FF_TYPE_STRUCT:
    case FF_TYPE_PATCH:
        ff_buffer_append_text(text, "an object");
        break;
    }
}

static void describe_value(ff_buffer *text, const cJSON *json) {
    if (!json || cJSON_IsNull(json)) {
        ff_buffer_append_text(text, "null");
    } else if (cJSON_IsNumber(json)) {
        ff_buffer_printf(text, "%.15g", json->valuedouble);
    } else if (cJSON_IsString(json)) {
        ff_buffer_printf(text, "\"%.80s\"", json->valuestring);
    } else if (cJSON_IsArray(json)) {
        ff_buffer_printf(text, "a list of %d", cJSON_GetArraySize(json));
    } else if (cJSON_IsBool(json)) {
        ff_buffer_append_text(text, cJSON_IsTrue(json) ? "true" : "false");
    } else {
        ff_buffer_append_text(text, "an object");
    }
}

bool ff_complain(ff_reader *reader, const ff_type *type, const cJSON *json) {
    ff_buffer text = {0};
    if (reader->key) {
        bool is_item = json && !json->string;
        ff_buffer_printf(&text, "%s\"%.80s\"", is_item ? "each item of " : "", reader->key);
    } else {
        ff_buffer_append_text(&text, "the value");
    }
    ff_buffer_append_text(&text, " must be ");
    describe_type(&text, type);
    ff_buffer_append_text(&text, ", not ");
    describe_value(&text, json);
    ff_error_set(reader->error, FF_ERR_INVALID_VALUE, "%s",
                 text.failed ? "a value is wrong" : (const char *)text.data);
    ff_buffer_free(&text);
    return false;
}
