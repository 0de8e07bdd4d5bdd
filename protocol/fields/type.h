// Field tables. An ff_type says how a JSON value becomes a C value; reading, ranges, defaults,
// merging and the JSON Schema all follow from it. Types are constants, for any thread.
//
//     static const ff_field lamp_fields[] = {
//         {"name", FF_AT(lamp, name), &ff_text_type, "What to call it", .required = true},
//         {"watts", FF_AT(lamp, watts), FF_FLOAT(FF_RANGE(0, 100)), "Power"},
//         {"tint", FF_MAYBE(lamp, tint), &ff_rgba_type, "Colour"},
//     };
//     const ff_type lamp_type = {FF_STRUCT(lamp, lamp_fields), .name = "Lamp",
//                                .defaults = &(const lamp){.watts = 60}};
#pragma once

#include <math.h>
#include <stddef.h>

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"
#include "protocol/json/parse.h"

typedef struct ff_type ff_type;

typedef struct {
    ff_arena *arena; // for lists and pointers; texts point into the JSON tree
    ff_error *error;
    void *context;   // the caller's, for its hooks
    const char *key; // of the member being read, for messages
} ff_reader;

typedef bool ff_read_hook(ff_reader *reader, const cJSON *json, void *value);

typedef enum {
    FF_TYPE_BOOL,    // bool
    FF_TYPE_FLOAT,   // float
    FF_TYPE_DOUBLE,  // double
    FF_TYPE_UINT32,  // uint32_t
    FF_TYPE_TEXT,    // const char *
    FF_TYPE_ENUM,    // the index of one of `names`, as an enum
    FF_TYPE_COLOR,   // `count` floats, 3 or 4, from linear numbers or an sRGB string
    FF_TYPE_ARRAY,   // `count` of `item`, in place
    FF_TYPE_LIST,    // an FF_LIST of `item`; if it is ranged, that is its length
    FF_TYPE_MAP,     // an object as an FF_LIST, sorted by key, of structs that begin with the key
    FF_TYPE_STRUCT,  // an object of `fields`
    FF_TYPE_EITHER,  // the first of `fields`, which have no keys, that takes this sort of JSON
    FF_TYPE_POINTER, // to an `item`
    FF_TYPE_CUSTOM,  // `size` bytes filled by `finish` alone, from JSON that looks like `item`
    FF_TYPE_JSON,    // const cJSON *, not read yet; the schema is that of `item`, if there is one
    FF_TYPE_PATCH    // const cJSON *: an object, which is a merge patch on an `item`
} ff_type_kind;

// Alternatives. An object has up to four independent choices, each among up to eight forms, and a
// field lists the forms that it belongs to. Two fields exclude each other if both belong to a
// choice and share none of its forms.
#define FF_FORM(choice, form) (1U << (8 * (choice) + (form)))

typedef struct {
    const char *key;
    size_t offset;
    size_t given; // one more than the offset of a bool to set if the member is there; or 0
    const ff_type *type;
    const char *help;
    bool required;
    bool no_default; // what `defaults` holds for it is not to be documented
    uint32_t forms;
} ff_field;

struct ff_type {
    ff_type_kind kind;
    const char *name; // makes it a component of the schema
    const char *help;

    bool ranged, above, below; // the last two leave out the bound itself
    double min, max;
    const char *pattern;      // of a text, for the schema alone
    const char *const *names; // `count` of them; a NULL one cannot be written
    const uint32_t *forms;    // for each name, the forms that it gives its field
    size_t count;
    const ff_type *item;
    size_t item_offset; // of a map's item in its struct, whose size is `size`

    const ff_field *fields; // `count` of them
    size_t size;
    const void *defaults; // a struct to start from; without one, what was there stays

    ff_read_hook *finish; // checks or completes the value once it is read
};

// A field's place: a member; an ff_maybe member; a member and its flag; the whole struct.
#define FF_AT(type, member) offsetof(type, member), 0
#define FF_MAYBE(type, member) offsetof(type, member.value), offsetof(type, member.given) + 1
#define FF_FLAGGED(type, member, flag) offsetof(type, member), offsetof(type, flag) + 1
#define FF_WHOLE 0, 0

#define FF_RANGE(low, high) .ranged = true, .min = (low), .max = (high)
#define FF_AT_LEAST(low) FF_RANGE(low, INFINITY)
#define FF_POSITIVE FF_AT_LEAST(0), .above = true

// Unnamed types, for use in a table at file scope. Further members may follow the arguments.
#define FF_TYPE(...) (&(const ff_type){.kind = __VA_ARGS__})
#define FF_FLOAT(...) FF_TYPE(FF_TYPE_FLOAT, __VA_ARGS__)
#define FF_DOUBLE(...) FF_TYPE(FF_TYPE_DOUBLE, __VA_ARGS__)
#define FF_INTEGER(...) FF_TYPE(FF_TYPE_UINT32, __VA_ARGS__)
#define FF_ENUM(list) FF_TYPE(FF_TYPE_ENUM, .names = (list), .count = FF_COUNT(list))
#define FF_ARRAY_OF(length, ...) FF_TYPE(FF_TYPE_ARRAY, .count = (length), .item = __VA_ARGS__)
#define FF_LIST_OF(...) FF_TYPE(FF_TYPE_LIST, .item = __VA_ARGS__)
#define FF_POINTER_TO(...) FF_TYPE(FF_TYPE_POINTER, .item = __VA_ARGS__)
#define FF_JSON_OF(...) FF_TYPE(FF_TYPE_JSON, .item = __VA_ARGS__)
#define FF_PATCH_ON(...) FF_TYPE(FF_TYPE_PATCH, .item = __VA_ARGS__)
#define FF_MAP_OF(type, member, ...)                                                               \
    FF_TYPE(FF_TYPE_MAP, .size = sizeof(type), .item_offset = offsetof(type, member),              \
            .item = __VA_ARGS__)

// The start of the initialiser of a type with a table.
#define FF_STRUCT(type, table)                                                                     \
    .kind = FF_TYPE_STRUCT, .size = sizeof(type), .fields = (table), .count = FF_COUNT(table)
#define FF_EITHER(type, table)                                                                     \
    .kind = FF_TYPE_EITHER, .size = sizeof(type), .fields = (table), .count = FF_COUNT(table)

extern const ff_type ff_bool_type, ff_float_type, ff_double_type, ff_uint32_type, ff_text_type;
extern const ff_type ff_rgb_type, ff_rgba_type;
extern const ff_type ff_any_type;        // const cJSON *
extern const ff_type ff_coordinate_type; // a double small enough to compute with
extern const ff_type ff_vec3_type;       // ff_vec3
extern const ff_type ff_box_type;        // ff_box, from [min, max]
extern const ff_type ff_matrix_type;     // ff_affine, from four rows

size_t ff_type_size(const ff_type *type);
// A struct's field, or NULL.
const ff_field *ff_type_field(const ff_type *type, const char *key);
bool ff_forms_exclude(uint32_t a, uint32_t b);
// The forms of a field that has this value.
uint32_t ff_field_forms(const ff_field *field, const cJSON *json);

// Reads `json` into `value`, which starts zeroed. A null member counts as absent. The error's
// pointer is relative to `json`.
bool ff_read(ff_reader *reader, const ff_type *type, const cJSON *json, void *value);

// For hooks: fails with a pointer to the member `key` of the value being read.
#define ff_fail_at(reader, key, ...)                                                               \
    (ff_error_set((reader)->error, __VA_ARGS__), ff_fail_within((reader)->error, "%s", key))

// ff_json_merge, in which setting an alternative also removes the others.
const cJSON *ff_merge(ff_arena *arena, const ff_type *type, const cJSON *target,
                      const cJSON *patch);
