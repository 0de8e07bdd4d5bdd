#include "protocol/fields/schema.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 128 };

typedef struct {
    const ff_type *type;
    bool patch;
} component;

typedef struct {
    ff_json_writer *json;
    const char *prefix;         // of references
    FF_ARRAY(component) needed; // in the order of their first use
} schema_writer;

static void write_keywords(schema_writer *writer, const ff_type *type, bool patch);

// Whether a patch merges into such a value, and does not simply replace it.
static bool merges(const ff_type *type) {
    switch (type->kind) {
    case FF_TYPE_STRUCT:
    case FF_TYPE_MAP:
        return true;
    case FF_TYPE_EITHER:
        for (size_t index = 0; index < type->count; index++) {
            if (merges(type->fields[index].type)) {
                return true;
            }
        }
        return false;
    case FF_TYPE_POINTER:
    case FF_TYPE_CUSTOM:
    case FF_TYPE_JSON:
        return type->item && merges(type->item);
    default:
        return false;
    }
}

static component component_of(const ff_type *type, bool patch) {
    if (type->kind == FF_TYPE_PATCH) {
        return component_of(type->item, true);
    }
    return (component){type, patch && merges(type)};
}

static void need(schema_writer *writer, component wanted) {
    for (size_t index = 0; index < writer->needed.count; index++) {
        const component *known = &writer->needed.items[index];
        if (known->patch == wanted.patch && strcmp(known->type->name, wanted.type->name) == 0) {
            return;
        }
    }
    component *added = ff_array_push(&writer->needed);
    if (added) {
        *added = wanted;
    } else {
        writer->json->buffer->failed = true;
    }
}

// Adds to the open object either a reference or the type's own keywords.
static void write_use(schema_writer *writer, const ff_type *type, bool patch) {
    component used = component_of(type, patch);
    if (!used.type->name) {
        write_keywords(writer, used.type, used.patch);
        return;
    }
    need(writer, used);
    char reference[NAME_SIZE];
    snprintf(reference, sizeof reference, "%s%s%s", writer->prefix, used.type->name,
             used.patch ? "Patch" : "");
    ff_json_string(writer->json, "$ref", reference);
}

static void write_schema(schema_writer *writer, const char *key, const ff_type *type, bool patch) {
    ff_json_begin_object(writer->json, key);
    write_use(writer, type, patch);
    ff_json_end_object(writer->json);
}

// In a patch, a member may also be null.
static void write_member_use(schema_writer *writer, const ff_type *type, bool patch) {
    if (!patch) {
        write_use(writer, type, false);
        return;
    }
    ff_json_begin_array(writer->json, "anyOf");
    write_schema(writer, NULL, type, true);
    ff_json_raw(writer->json, NULL, "{\"type\":\"null\"}");
    ff_json_end_array(writer->json);
}

static void write_number(ff_json_writer *json, const ff_type *type) {
    bool whole = type->kind == FF_TYPE_UINT32;
    double min = type->ranged ? type->min : -INFINITY;
    double max = type->ranged ? type->max : INFINITY;
    ff_json_string(json, "type", whole ? "integer" : "number");
    if (whole || isfinite(min)) {
        ff_json_number(json, type->above ? "exclusiveMinimum" : "minimum",
                       whole ? fmax(min, 0) : min);
    }
    if (whole || isfinite(max)) {
        ff_json_number(json, type->below ? "exclusiveMaximum" : "maximum",
                       whole ? fmin(max, UINT32_MAX) : max);
    }
}

static void write_enum(ff_json_writer *json, const ff_type *type) {
    ff_json_string(json, "type", "string");
    ff_json_begin_array(json, "enum");
    for (size_t index = 0; index < type->count; index++) {
        if (type->names[index]) {
            ff_json_string(json, NULL, type->names[index]);
        }
    }
    ff_json_end_array(json);
}

static void write_list(schema_writer *writer, const ff_type *type) {
    bool fixed = type->kind == FF_TYPE_ARRAY;
    ff_json_string(writer->json, "type", "array");
    write_schema(writer, "items", type->item, false);
    if (fixed || type->ranged) {
        ff_json_number(writer->json, "minItems", fixed ? (double)type->count : type->min);
    }
    if (fixed || (type->ranged && isfinite(type->max))) {
        ff_json_number(writer->json, "maxItems", fixed ? (double)type->count : type->max);
    }
}

static bool is_zero(const uint8_t *bytes, size_t size) {
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void write_default(ff_json_writer *json, const char *key, const ff_type *type,
                          const void *value) {
    bool unset = type->ranged && (type->min > 0 || (type->min == 0 && type->above)) &&
                 is_zero(value, ff_type_size(type));
    if (unset) {
        return;
    }
    if (type->kind == FF_TYPE_BOOL) {
        ff_json_bool(json, key, *(const bool *)value);
    } else if (type->kind == FF_TYPE_FLOAT) {
        ff_json_float(json, key, *(const float *)value);
    } else if (type->kind == FF_TYPE_DOUBLE) {
        ff_json_number(json, key, *(const double *)value);
    } else if (type->kind == FF_TYPE_UINT32) {
        ff_json_integer(json, key, *(const uint32_t *)value);
    } else if (type->kind == FF_TYPE_TEXT && *(const char *const *)value) {
        ff_json_string(json, key, *(const char *const *)value);
    } else if (type->kind == FF_TYPE_ENUM && type->names[*(const uint32_t *)value]) {
        ff_json_string(json, key, type->names[*(const uint32_t *)value]);
    } else if ((type->kind == FF_TYPE_COLOR || type->kind == FF_TYPE_ARRAY) &&
               !(key && is_zero(value, ff_type_size(type)))) {
        const ff_type *item = type->item ? type->item : &ff_float_type;
        ff_json_begin_array(json, key);
        for (size_t index = 0; index < type->count; index++) {
            write_default(json, NULL, item, (const uint8_t *)value + index * ff_type_size(item));
        }
        ff_json_end_array(json);
    }
}

// What a value may not stand beside: the fields whose forms exclude `forms`.
static void write_rivals(ff_json_writer *json, const char *key, const ff_type *type,
                         uint32_t forms) {
    ff_json_begin_object(json, key);
    ff_json_begin_object(json, "properties");
    for (const ff_field *other = type->fields; other < type->fields + type->count; other++) {
        if (ff_forms_exclude(forms, other->forms)) {
            ff_json_bool(json, other->key, false);
        }
    }
    ff_json_end_object(json);
    ff_json_end_object(json);
}

static void write_constraints(ff_json_writer *json, const ff_type *type) {
    const ff_field *end = type->fields + type->count;
    bool has_required = false;
    bool has_forms = false;
    for (const ff_field *field = type->fields; field < end; field++) {
        has_required |= field->required;
        has_forms |= field->forms != 0;
    }
    if (has_required) {
        ff_json_begin_array(json, "required");
        for (const ff_field *field = type->fields; field < end; field++) {
            if (field->required) {
                ff_json_string(json, NULL, field->key);
            }
        }
        ff_json_end_array(json);
    }
    if (has_forms) {
        ff_json_begin_object(json, "dependentSchemas");
        for (const ff_field *field = type->fields; field < end; field++) {
            if (field->forms) {
                write_rivals(json, field->key, type, field->forms);
            }
        }
        ff_json_end_object(json);
    }
}

static void write_struct(schema_writer *writer, const ff_type *type, bool patch) {
    ff_json_writer *json = writer->json;
    ff_json_string(json, "type", "object");
    ff_json_begin_object(json, "properties");
    for (const ff_field *field = type->fields; field < type->fields + type->count; field++) {
        ff_json_begin_object(json, field->key);
        if (field->help) {
            ff_json_string(json, "description", field->help);
        }
        write_member_use(writer, field->type, patch);
        if (!patch && type->defaults && !field->given && !field->required && !field->no_default) {
            write_default(json, "default", field->type,
                          (const uint8_t *)type->defaults + field->offset);
        }
        ff_json_end_object(json);
    }
    ff_json_end_object(json);
    ff_json_bool(json, "additionalProperties", false);
    if (!patch) {
        write_constraints(json, type);
    }
}

static void write_keywords(schema_writer *writer, const ff_type *type, bool patch) {
    static const char color[] =
        "[{\"type\":\"string\",\"pattern\":\"^#([0-9a-fA-F]{6}|[0-9a-fA-F]{8})$\"},"
        "{\"type\":\"array\",\"items\":{\"type\":\"number\",\"minimum\":0},"
        "\"minItems\":3,\"maxItems\":4}]";
    ff_json_writer *json = writer->json;
    switch (type->kind) {
    case FF_TYPE_BOOL:
        ff_json_string(json, "type", "boolean");
        break;
    case FF_TYPE_FLOAT:
    case FF_TYPE_DOUBLE:
    case FF_TYPE_UINT32:
        write_number(json, type);
        break;
    case FF_TYPE_TEXT:
        ff_json_string(json, "type", "string");
        if (type->pattern) {
            ff_json_string(json, "pattern", type->pattern);
        }
        break;
    case FF_TYPE_ENUM:
        write_enum(json, type);
        break;
    case FF_TYPE_COLOR:
        ff_json_raw(json, "anyOf", color);
        break;
    case FF_TYPE_ARRAY:
    case FF_TYPE_LIST:
        write_list(writer, type);
        break;
    case FF_TYPE_MAP:
        ff_json_string(json, "type", "object");
        ff_json_begin_object(json, "additionalProperties");
        write_member_use(writer, type->item, patch);
        ff_json_end_object(json);
        break;
    case FF_TYPE_STRUCT:
        write_struct(writer, type, patch);
        break;
    case FF_TYPE_EITHER:
        ff_json_begin_array(json, "anyOf");
        for (size_t index = 0; index < type->count; index++) {
            write_schema(writer, NULL, type->fields[index].type, patch);
        }
        ff_json_end_array(json);
        break;
    default:
        if (type->item) {
            write_use(writer, type->item, patch);
        }
    }
}

static void write_definition(schema_writer *writer, component defined) {
    if (defined.patch) {
        ff_json_string(writer->json, "description", "A merge patch: null removes a member");
    } else if (defined.type->help) {
        ff_json_string(writer->json, "description", defined.type->help);
    }
    write_keywords(writer, defined.type, defined.patch);
}

// Writing one component may add others to the list.
static void write_needed(schema_writer *writer) {
    for (size_t index = 0; index < writer->needed.count; index++) {
        component next = writer->needed.items[index];
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s%s", next.type->name, next.patch ? "Patch" : "");
        ff_json_begin_object(writer->json, name);
        write_definition(writer, next);
        ff_json_end_object(writer->json);
    }
    free(writer->needed.items);
}

void ff_schema_write(ff_json_writer *json, const ff_type *type) {
    schema_writer writer = {json, "#/$defs/"};
    ff_json_begin_object(json, NULL);
    ff_json_string(json, "$schema", "https://json-schema.org/draft/2020-12/schema");
    if (type->name) {
        ff_json_string(json, "title", type->name);
    }
    write_definition(&writer, component_of(type, false));
    ff_json_begin_object(json, "$defs");
    write_needed(&writer);
    ff_json_end_object(json);
    ff_json_end_object(json);
}

void ff_schema_write_components(ff_json_writer *json, const ff_type *const *types, size_t count) {
    schema_writer writer = {json, "#/components/schemas/"};
    for (size_t index = 0; index < count; index++) {
        need(&writer, component_of(types[index], false));
    }
    write_needed(&writer);
}
