// Reads JSON into C values as their types direct.
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/maths.h"
#include "protocol/fields/complain.h"

static bool in_range(const ff_type *type, double number) {
    return !type->ranged || ((type->above ? number > type->min : number >= type->min) &&
                             (type->below ? number < type->max : number <= type->max));
}

static bool read_number(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    double number = json->valuedouble;
    if (!in_range(type, number)) {
        return ff_complain(reader, type, json);
    }
    if (type->kind == FF_TYPE_DOUBLE) {
        *(double *)value = number;
    } else if (type->kind == FF_TYPE_FLOAT) {
        bool large = fabs(number) > FLT_MAX;
        if (large || (type->above && (float)number <= type->min)) {
            return ff_fail(reader->error, FF_ERR_INVALID_VALUE, "%g is too %s for \"%s\"", number,
                           large ? "large" : "small", reader->key ? reader->key : "a float");
        }
        *(float *)value = (float)number;
    } else if (number >= 0 && number <= UINT32_MAX && number == (uint32_t)number) {
        *(uint32_t *)value = (uint32_t)number;
    } else {
        return ff_complain(reader, type, json);
    }
    return true;
}

static bool read_enum(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    for (uint32_t index = 0; index < type->count; index++) {
        if (type->names[index] && strcmp(type->names[index], json->valuestring) == 0) {
            *(uint32_t *)value = index;
            return true;
        }
    }
    return ff_complain(reader, type, json);
}

static bool read_hex_color(const char *text, float color[4]) {
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 6 && digits != 8) || text[1 + digits]) {
        return false;
    }
    unsigned long bytes = strtoul(text + 1, NULL, 16);
    for (size_t channel = digits / 2; channel-- > 0; bytes >>= 8) {
        float level = (float)(bytes & UINT8_MAX) / UINT8_MAX;
        color[channel] = channel < 3 ? ff_srgb_to_linear(level) : level;
    }
    return true;
}

static bool read_color(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    static const ff_type level = {FF_TYPE_FLOAT, FF_AT_LEAST(0)};
    static const ff_type alpha = {FF_TYPE_FLOAT, FF_RANGE(0, 1)};
    float color[4] = {0, 0, 0, 1};
    int count = cJSON_GetArraySize(json);
    if (cJSON_IsString(json) ? !read_hex_color(json->valuestring, color) : count < 3 || count > 4) {
        return ff_complain(reader, type, json);
    }
    size_t channel = 0;
    FF_JSON_EACH(item, json) {
        if (!ff_read(reader, channel < 3 ? &level : &alpha, item, &color[channel])) {
            return ff_fail_within(reader->error, "%zu", channel);
        }
        channel++;
    }
    memcpy(value, color, ff_type_size(type));
    return true;
}

static bool read_items(ff_reader *reader, const ff_type *type, const cJSON *json, uint8_t *items) {
    size_t size = ff_type_size(type);
    size_t index = 0;
    FF_JSON_EACH(item, json) {
        if (!ff_read(reader, type, item, items + index * size)) {
            return ff_fail_within(reader->error, "%zu", index);
        }
        index++;
    }
    return true;
}

static void store_list(void *value, const void *items, size_t count) {
    memcpy(mempcpy(value, &items, sizeof items), &count, sizeof count);
}

static bool read_list(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    size_t count = (size_t)cJSON_GetArraySize(json);
    if (type->kind == FF_TYPE_ARRAY) {
        return count == type->count ? read_items(reader, type->item, json, value)
                                    : ff_complain(reader, type, json);
    }
    if (!in_range(type, (double)count)) {
        return ff_complain(reader, type, json);
    }
    void *items = ff_arena_array(reader->arena, count, ff_type_size(type->item));
    store_list(value, items, count);
    return items ? read_items(reader, type->item, json, items) : ff_fail_memory(reader->error);
}

static bool read_member(ff_reader *reader, const ff_type *type, const cJSON *member, void *value) {
    const char *outer = reader->key;
    reader->key = member->string;
    bool sound = ff_read(reader, type, member, value);
    reader->key = outer;
    return sound || ff_fail_within(reader->error, "%s", member->string);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool read_map(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    size_t members = (size_t)cJSON_GetArraySize(json);
    if (!in_range(type, (double)members)) {
        return ff_fail(reader->error, FF_ERR_OVER_LIMIT, "\"%s\" has more than %.0f members",
                       reader->key, type->max);
    }
    uint8_t *items = ff_arena_array(reader->arena, members, type->size);
    if (!items) {
        return ff_fail_memory(reader->error);
    }
    size_t count = 0;
    FF_JSON_EACH(member, json) {
        if (cJSON_IsNull(member)) {
            continue;
        }
        uint8_t *item = items + count++ * type->size;
        memcpy(item, &member->string, sizeof member->string);
        if (!read_member(reader, type->item, member, item + type->item_offset)) {
            return false;
        }
    }
    qsort(items, count, type->size, compare_keys);
    store_list(value, items, count);
    return true;
}

static void *mark_given(const ff_field *field, uint8_t *value) {
    if (field->given) {
        *(bool *)(value + field->given - 1) = true;
    }
    return value + field->offset;
}

static bool complain_of_rivals(ff_reader *reader, const ff_type *type, const cJSON *json,
                               const cJSON *member, uint32_t forms) {
    for (const cJSON *rival = json->child; rival != member; rival = rival->next) {
        const ff_field *field = ff_type_field(type, rival->string);
        if (!cJSON_IsNull(rival) && ff_forms_exclude(forms, ff_field_forms(field, rival))) {
            const cJSON *chooser = field->type->forms ? rival : member;
            if (ff_type_field(type, chooser->string)->type->forms) {
                return ff_fail_at(reader, member->string, FF_ERR_INVALID_VALUE,
                                  "\"%s\" does not go with the %s \"%s\"",
                                  (chooser == rival ? member : rival)->string, chooser->string,
                                  chooser->valuestring);
            }
            return ff_fail_at(reader, member->string, FF_ERR_INVALID_VALUE,
                              "\"%s\" and \"%s\" are alternatives; give only one", rival->string,
                              member->string);
        }
    }
    return ff_fail_at(reader, member->string, FF_ERR_INVALID_VALUE,
                      "\"%s\" does not go with the fields before it", member->string);
}

// The forms that both allow; a choice on which one is silent is the other's.
static uint32_t narrow_forms(uint32_t a, uint32_t b) {
    uint32_t both = 0;
    for (uint32_t choice = UINT8_MAX; choice; choice <<= 8) {
        both |= choice & ((a & choice) && (b & choice) ? a & b : a | b);
    }
    return both;
}

static bool read_struct(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    if (type->defaults) {
        memcpy(value, type->defaults, type->size);
    }
    uint32_t possible = 0;
    FF_JSON_EACH(member, json) {
        const ff_field *field = ff_type_field(type, member->string);
        if (!field) {
            return ff_complain_unknown(reader, type, member->string);
        }
        if (cJSON_IsNull(member)) {
            continue;
        }
        uint32_t forms = ff_field_forms(field, member);
        if (ff_forms_exclude(possible, forms)) {
            return complain_of_rivals(reader, type, json, member, forms);
        }
        possible = narrow_forms(possible, forms);
        if (!read_member(reader, field->type, member, mark_given(field, value))) {
            return false;
        }
    }
    for (const ff_field *field = type->fields; field < type->fields + type->count; field++) {
        if (field->required && !ff_json_member(json, field->key)) {
            return ff_fail_at(reader, field->key, FF_ERR_MISSING_FIELD, "\"%s\" is required",
                              field->key);
        }
    }
    return true;
}

// Whether the type is written as this sort of JSON value.
static bool takes(const ff_type *type, const cJSON *json) {
    int sort = json->type & UINT8_MAX;
    switch (type->kind) {
    case FF_TYPE_BOOL:
        return sort == cJSON_True || sort == cJSON_False;
    case FF_TYPE_FLOAT:
    case FF_TYPE_DOUBLE:
    case FF_TYPE_UINT32:
        return sort == cJSON_Number;
    case FF_TYPE_TEXT:
    case FF_TYPE_ENUM:
        return sort == cJSON_String;
    case FF_TYPE_COLOR:
        return sort == cJSON_String || sort == cJSON_Array;
    case FF_TYPE_ARRAY:
    case FF_TYPE_LIST:
        return sort == cJSON_Array;
    case FF_TYPE_MAP:
    case FF_TYPE_STRUCT:
    case FF_TYPE_PATCH:
        return sort == cJSON_Object;
    case FF_TYPE_EITHER:
        for (size_t index = 0; index < type->count; index++) {
            if (takes(type->fields[index].type, json)) {
                return true;
            }
        }
        return false;
    default:
        return !type->item || takes(type->item, json);
    }
}

// Where two options are both strings, as a word and a colour are, a wrong one is wrong for both.
static bool read_either(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    size_t tried = 0;
    for (const ff_field *option = type->fields; option < type->fields + type->count; option++) {
        if (takes(option->type, json)) {
            tried++;
            if (ff_read(reader, option->type, json, (uint8_t *)value + option->offset)) {
                if (tried > 1) {
                    *reader->error = (ff_error){0}; // an earlier option's
                }
                mark_given(option, value);
                return true;
            }
        }
    }
    return tried > 1 && ff_complain(reader, type, json);
}

static bool read_pointer(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    void *item = ff_arena_array(reader->arena, 1, ff_type_size(type->item));
    memcpy(value, &item, sizeof item);
    return item ? ff_read(reader, type->item, json, item) : ff_fail_memory(reader->error);
}

static bool read_value(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    switch (type->kind) {
    case FF_TYPE_BOOL:
        *(bool *)value = cJSON_IsTrue(json);
        return true;
    case FF_TYPE_FLOAT:
    case FF_TYPE_DOUBLE:
    case FF_TYPE_UINT32:
        return read_number(reader, type, json, value);
    case FF_TYPE_TEXT:
        *(const char **)value = json->valuestring;
        return true;
    case FF_TYPE_ENUM:
        return read_enum(reader, type, json, value);
    case FF_TYPE_COLOR:
        return read_color(reader, type, json, value);
    case FF_TYPE_ARRAY:
    case FF_TYPE_LIST:
        return read_list(reader, type, json, value);
    case FF_TYPE_MAP:
        return read_map(reader, type, json, value);
    case FF_TYPE_STRUCT:
        return read_struct(reader, type, json, value);
    case FF_TYPE_EITHER:
        return read_either(reader, type, json, value);
    case FF_TYPE_POINTER:
        return read_pointer(reader, type, json, value);
    case FF_TYPE_JSON:
    case FF_TYPE_PATCH:
        *(const cJSON **)value = json;
        return true;
    case FF_TYPE_CUSTOM:
        break;
    }
    return true;
}

bool ff_read(ff_reader *reader, const ff_type *type, const cJSON *json, void *value) {
    if (!json || !takes(type, json)) {
        return ff_complain(reader, type, json);
    }
    return read_value(reader, type, json, value) &&
           (!type->finish || type->finish(reader, json, value));
}
