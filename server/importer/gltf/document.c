#include "server/importer/gltf/document.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>

// cJSON has no links to parents, so the way to a value is searched for when a message needs it.
static bool find_path(const cJSON *from, const cJSON *value, ff_error *path) {
    size_t index = 0;
    FF_JSON_EACH(child, from) {
        if (child == value || find_path(child, value, path)) {
            if (child->string) {
                ff_error_prefix(path, "%s", child->string);
            } else {
                ff_error_prefix(path, "%zu", index);
            }
            return true;
        }
        index++;
    }
    return false;
}

bool ff_gltf_fail(ff_gltf *gltf, const cJSON *value, const char *format, ...) {
    if (!gltf->failed) {
        char message[FF_DETAIL_SIZE];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
        ff_error path = {0};
        ff_error_set(gltf->import->error, FF_ERR_BAD_ASSET, "glTF %s %s",
                     find_path(gltf->root, value, &path) ? path.pointer : "file", message);
    }
    gltf->failed = true;
    return false;
}

void ff_gltf_warn(ff_gltf *gltf, const cJSON *value, const char *message) {
    if (gltf->import->warnings.count < FF_MOST_WARNINGS) {
        ff_error path = {0};
        find_path(gltf->root, value, &path);
        ff_import_warn(gltf->import, "glTF %s %s", path.pointer, message);
    }
}

bool ff_gltf_check(ff_gltf *gltf, bool succeeded) {
    gltf->failed |= !succeeded;
    return !gltf->failed;
}

void *ff_gltf_allocate(ff_gltf *gltf, size_t count, size_t item_size, bool is_data) {
    ff_import *import = gltf->import;
    if (gltf->failed ||
        !ff_gltf_check(gltf, !is_data || ff_import_spend(import, count, item_size))) {
        return NULL;
    }
    void *items = ff_arena_array(&import->arena, count, item_size);
    ff_gltf_check(gltf, items || ff_fail_memory(import->error));
    return items;
}

static const cJSON *typed(ff_gltf *gltf, const cJSON *object, const char *key,
                          cJSON_bool (*has_type)(const cJSON *), const char *type) {
    if (object && !cJSON_IsObject(object)) {
        ff_gltf_fail(gltf, object, "is not an object");
    }
    const cJSON *member = ff_json_member(object, key);
    if (member && !has_type(member)) {
        ff_gltf_fail(gltf, member, "is not %s", type);
    }
    return gltf->failed ? NULL : member;
}

const cJSON *ff_gltf_object(ff_gltf *gltf, const cJSON *object, const char *key) {
    return typed(gltf, object, key, cJSON_IsObject, "an object");
}

const cJSON *ff_gltf_list(ff_gltf *gltf, const cJSON *object, const char *key) {
    return typed(gltf, object, key, cJSON_IsArray, "an array");
}

const cJSON *ff_gltf_extension(ff_gltf *gltf, const cJSON *object, const char *name) {
    return ff_gltf_object(gltf, ff_gltf_object(gltf, object, "extensions"), name);
}

const char *ff_gltf_text(ff_gltf *gltf, const cJSON *object, const char *key,
                         const char *fallback) {
    const cJSON *member = typed(gltf, object, key, cJSON_IsString, "a string");
    return member ? member->valuestring : fallback;
}

bool ff_gltf_flag(ff_gltf *gltf, const cJSON *object, const char *key) {
    return cJSON_IsTrue(typed(gltf, object, key, cJSON_IsBool, "true or false"));
}

double ff_gltf_number(ff_gltf *gltf, const cJSON *object, const char *key, double fallback) {
    const cJSON *member = typed(gltf, object, key, cJSON_IsNumber, "a number");
    return member ? member->valuedouble : fallback;
}

static cJSON_bool is_integer(const cJSON *value) {
    return cJSON_IsNumber(value) && value->valuedouble >= 0 && value->valuedouble <= UINT32_MAX &&
           value->valuedouble == floor(value->valuedouble);
}

uint32_t ff_gltf_integer(ff_gltf *gltf, const cJSON *object, const char *key, uint32_t fallback) {
    const cJSON *member =
        typed(gltf, object, key, is_integer, "a whole number from 0 to 4294967295");
    return member ? (uint32_t)member->valuedouble : fallback;
}

bool ff_gltf_numbers(ff_gltf *gltf, const cJSON *object, const char *key, double *values,
                     size_t count) {
    const cJSON *list = ff_gltf_list(gltf, object, key);
    size_t found = 0;
    // Some exporters give a colour an alpha that it should not have, so the excess is ignored.
    FF_JSON_EACH(number, list) {
        if (found == count || !cJSON_IsNumber(number)) {
            break;
        }
        values[found++] = number->valuedouble;
    }
    return list && (found == count || ff_gltf_fail(gltf, list, "is not %zu numbers", count));
}

int ff_gltf_choice(ff_gltf *gltf, const cJSON *object, const char *key, const char *const *names) {
    const char *text = ff_gltf_text(gltf, object, key, names[0]);
    for (int at = 0; names[at]; at++) {
        if (strcasecmp(text, names[at]) == 0) {
            return at;
        }
    }
    ff_gltf_fail(gltf, ff_json_member(object, key), "cannot be \"%s\"", text);
    return 0;
}

const cJSON *ff_gltf_require(ff_gltf *gltf, const cJSON *object, const char *key) {
    const cJSON *member = ff_json_member(object, key);
    if (!member) {
        ff_gltf_fail(gltf, object, "has no \"%s\"", key);
    }
    return member;
}

uint32_t ff_gltf_required_integer(ff_gltf *gltf, const cJSON *object, const char *key) {
    ff_gltf_require(gltf, object, key);
    return ff_gltf_integer(gltf, object, key, 0);
}

ff_gltf_item *ff_gltf_follow(ff_gltf *gltf, const cJSON *index, const ff_gltf_table *table) {
    if (index && !cJSON_IsNumber(index)) {
        ff_gltf_fail(gltf, index, "is not an index into %s", table->name);
    } else if (index && (!is_integer(index) || index->valuedouble >= (double)table->count)) {
        ff_gltf_fail(gltf, index, "is %.15g, but the number of %s is %zu", index->valuedouble,
                     table->name, table->count);
    }
    return index && !gltf->failed ? &table->items[(size_t)index->valuedouble] : NULL;
}

ff_gltf_item *ff_gltf_member(ff_gltf *gltf, const cJSON *object, const char *key,
                             const ff_gltf_table *table) {
    return ff_gltf_follow(gltf, ff_json_member(object, key), table);
}

void ff_gltf_index(ff_gltf *gltf, const cJSON *object, const char *key, ff_gltf_table *table) {
    const cJSON *list = ff_gltf_list(gltf, object, key);
    *table =
        (ff_gltf_table){key, FF_GLTF_RECORDS(gltf, ff_gltf_item, (size_t)cJSON_GetArraySize(list))};
    FF_JSON_EACH(item, list) {
        if (!table->items ||
            (!cJSON_IsObject(item) && !ff_gltf_fail(gltf, item, "is not an object"))) {
            return;
        }
        table->items[table->count++].json = item;
    }
}

const char *ff_gltf_name(const cJSON *object) {
    const cJSON *name = ff_json_member(object, "name");
    return cJSON_IsString(name) ? name->valuestring : "";
}

float ff_gltf_float(double value) {
    return (float)FF_CLAMP(value, -FLT_MAX, FLT_MAX);
}
