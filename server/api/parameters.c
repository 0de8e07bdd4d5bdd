#include "server/api/parameters.h"

#include <stdlib.h>
#include <strings.h>

#include "protocol/base/utf8.h"

// An empty text is a parameter's bare name.
static int truth_of(const char *text) {
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (int at = 0; at < (int)FF_COUNT(words); at++) {
        if (strcasecmp(text, words[at]) == 0) {
            return at % 2;
        }
    }
    return *text ? -1 : 1;
}

// A number or a truth where the field takes one and the text is one; otherwise the reader words the
// error.
static cJSON *value_of(const ff_field *field, const char *text) {
    ff_type_kind kind = field ? field->type->kind : FF_TYPE_TEXT;
    if (kind == FF_TYPE_UINT32 || kind == FF_TYPE_DOUBLE) {
        char *end;
        double number = strtod(text, &end);
        if (end > text && !*end && isfinite(number)) {
            return cJSON_CreateNumber(number);
        }
    }
    if (kind == FF_TYPE_BOOL && truth_of(text) >= 0) {
        return cJSON_CreateBool(truth_of(text));
    }
    cJSON *value = cJSON_CreateString(text);
    if (value) {
        ff_utf8_repair(value->valuestring);
    }
    return value;
}

static bool add_pairs(const ff_type *type, const ff_pair *pairs, size_t count, cJSON *tree,
                      ff_error *error) {
    for (const ff_pair *pair = pairs; pair < pairs + count; pair++) {
        if (ff_json_member(tree, pair->name)) {
            ff_error_set(error, FF_ERR_REPEATED_FIELD, "`%s` is given twice", pair->name);
            return ff_fail_within(error, "%s", pair->name);
        }
        const ff_field *field = ff_type_field(type, pair->name);
        cJSON *value = value_of(field, pair->value);
        if (!cJSON_AddItemToObject(tree, pair->name, value)) {
            cJSON_Delete(value);
            return ff_fail_memory(error);
        }
        if (!field) {
            ff_utf8_repair(value->string);
            break; // the reader refuses it
        }
    }
    return true;
}

const void *ff_read_parameters(const ff_type *type, const ff_pair *pairs, size_t count,
                               cJSON **tree, ff_arena *arena, ff_error *error) {
    void *value = ff_arena_array(arena, 1, type->size);
    *tree = cJSON_CreateObject();
    if (!value || !*tree) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    ff_reader reader = {.arena = arena, .error = error};
    bool read = (count == 0 || add_pairs(type, pairs, count, *tree, error)) &&
                ff_read(&reader, type, *tree, value);
    return read ? value : NULL;
}
