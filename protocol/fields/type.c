// Questions about types, and the types that every table needs.
#include "protocol/fields/type.h"

#include <string.h>

#include "protocol/base/maths.h"

// Products of a few such numbers stay finite, even as floats.
#define LARGEST_COORDINATE 1e15
// Poses that went through floats or a matrix inverse have a last row that is not quite exact.
#define LAST_ROW_TOLERANCE 1e-4

const ff_type ff_bool_type = {FF_TYPE_BOOL};
const ff_type ff_float_type = {FF_TYPE_FLOAT};
const ff_type ff_double_type = {FF_TYPE_DOUBLE};
const ff_type ff_uint32_type = {FF_TYPE_UINT32};
const ff_type ff_text_type = {FF_TYPE_TEXT};
const ff_type ff_any_type = {FF_TYPE_JSON};
const ff_type ff_rgb_type = {FF_TYPE_COLOR, .count = 3};
const ff_type ff_rgba_type = {FF_TYPE_COLOR, .count = 4};
const ff_type ff_coordinate_type = {FF_TYPE_DOUBLE,
                                    FF_RANGE(-LARGEST_COORDINATE, LARGEST_COORDINATE)};
const ff_type ff_vec3_type = {FF_TYPE_ARRAY, .name = "Vector", .help = "x, y and z", .count = 3,
                              .item = &ff_coordinate_type};

static bool finish_box(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const ff_box *box = value;
    return (box->min.x <= box->max.x && box->min.y <= box->max.y && box->min.z <= box->max.z) ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                   "\"%s\" is [min, max], but its first corner exceeds its second", reader->key);
}

const ff_type ff_box_type = {FF_TYPE_ARRAY, .count = 2, .item = &ff_vec3_type,
                             .finish = finish_box};

static bool read_matrix(ff_reader *reader, const cJSON *json, void *value) {
    double rows[4][4];
    if (!ff_read(reader, ff_matrix_type.item, json, rows)) {
        return false;
    }
    const double *last = rows[3];
    if (fabs(last[0]) + fabs(last[1]) + fabs(last[2]) + fabs(last[3] - 1) > LAST_ROW_TOLERANCE) {
        return ff_fail_at(reader, "3", FF_ERR_INVALID_VALUE,
                          "the last row of \"%s\" must be [0,0,0,1]; a matrix is written as four "
                          "rows, so this one may be transposed",
                          reader->key);
    }
    memcpy(value, rows, sizeof(ff_affine));
    return true;
}

const ff_type ff_matrix_type = {FF_TYPE_CUSTOM,
                                .name = "Matrix",
                                .help = "Four rows, of which the last is [0,0,0,1]",
                                .size = sizeof(ff_affine),
                                .item = FF_ARRAY_OF(4, FF_ARRAY_OF(4, &ff_coordinate_type)),
                                .finish = read_matrix};

size_t ff_type_size(const ff_type *type) {
    switch (type->kind) {
    case FF_TYPE_BOOL:
        return sizeof(bool);
    case FF_TYPE_FLOAT:
    case FF_TYPE_UINT32:
    case FF_TYPE_ENUM:
        return sizeof(uint32_t);
    case FF_TYPE_DOUBLE:
        return sizeof(double);
    case FF_TYPE_COLOR:
        return type->count * sizeof(float);
    case FF_TYPE_ARRAY:
        return type->count * ff_type_size(type->item);
    case FF_TYPE_LIST:
    case FF_TYPE_MAP:
        return sizeof(void *) + sizeof(size_t);
    case FF_TYPE_STRUCT:
    case FF_TYPE_EITHER:
    case FF_TYPE_CUSTOM:
        return type->size;
    default:
        return sizeof(void *);
    }
}

const ff_field *ff_type_field(const ff_type *type, const char *key) {
    for (const ff_field *field = type->fields; field < type->fields + type->count; field++) {
        if (*field->key == *key && strcmp(field->key, key) == 0) {
            return field;
        }
    }
    return NULL;
}

bool ff_forms_exclude(uint32_t a, uint32_t b) {
    for (uint32_t choice = UINT8_MAX; choice; choice <<= 8) {
        if ((a & choice) && (b & choice) && !(a & b & choice)) {
            return true;
        }
    }
    return false;
}

uint32_t ff_field_forms(const ff_field *field, const cJSON *json) {
    const ff_type *type = field->type;
    for (size_t index = 0; type->forms && cJSON_IsString(json) && index < type->count; index++) {
        if (type->names[index] && strcmp(type->names[index], json->valuestring) == 0) {
            return type->forms[index];
        }
    }
    return field->forms;
}
