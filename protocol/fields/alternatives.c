// Merging in which setting an alternative removes the others.
#include "protocol/fields/type.h"
#include "protocol/json/merge.h"

// The struct or map that an object of this type is, or NULL.
static const ff_type *object_type(const ff_type *type) {
    if (!type || type->kind == FF_TYPE_STRUCT || type->kind == FF_TYPE_MAP) {
        return type;
    }
    if (type->kind != FF_TYPE_EITHER) {
        return object_type(type->item);
    }
    const ff_type *found = NULL;
    for (size_t index = 0; !found && index < type->count; index++) {
        found = object_type(type->fields[index].type);
    }
    return found;
}

static const void *descend(const void *shape, const char *key) {
    const ff_type *type = shape;
    if (type->kind == FF_TYPE_MAP) {
        return object_type(type->item);
    }
    const ff_field *field = ff_type_field(type, key);
    return field ? object_type(field->type) : NULL;
}

static uint32_t member_forms(const ff_type *type, const cJSON *member) {
    const ff_field *field = ff_type_field(type, member->string);
    return field && !cJSON_IsNull(member) ? ff_field_forms(field, member) : 0;
}

static bool displaces(const void *shape, const cJSON *patch, const cJSON *member) {
    const ff_type *type = shape;
    uint32_t forms = type->kind == FF_TYPE_STRUCT ? member_forms(type, member) : 0;
    if (!forms) {
        return false;
    }
    FF_JSON_EACH(change, patch) {
        if (!ff_type_field(type, change->string)) {
            break; // the result will be refused, and there may be millions more
        }
        if (ff_forms_exclude(forms, member_forms(type, change))) {
            return true;
        }
    }
    return false;
}

static bool is_unknown(const void *shape, const char *key) {
    const ff_type *type = shape;
    return type->kind == FF_TYPE_STRUCT && !ff_type_field(type, key);
}

const cJSON *ff_merge(ff_arena *arena, const ff_type *type, const cJSON *target,
                      const cJSON *patch) {
    static const ff_merge_rules rules = {descend, displaces, is_unknown};
    return ff_json_merge(arena, target, patch, &rules, object_type(type));
}
