// A lens's intrinsics and distortion, in the forms that calibration tools give.
#include "protocol/document/tables.h"

enum { MATRIX_NUMBERS = 9 };

static const ff_type focal_length = {FF_TYPE_DOUBLE, FF_RANGE(0, 1e15), .above = true};

static const ff_field intrinsics_fields[] = {
    {"fx", FF_AT(ff_intrinsics, fx), &focal_length, "Focal length in pixels", .required = true},
    {"fy", FF_AT(ff_intrinsics, fy), &focal_length, "Focal length in pixels", .required = true},
    {"cx", FF_AT(ff_intrinsics, cx), &ff_coordinate_type, "(width - 1) / 2 if centred",
     .required = true},
    {"cy", FF_AT(ff_intrinsics, cy), &ff_coordinate_type, "(height - 1) / 2 if centred",
     .required = true},
};
static const ff_type named_type = {FF_STRUCT(ff_intrinsics, intrinsics_fields),
                                   .name = "Intrinsics",
                                   .help = "As in OpenCV: pixel centres are at integers"};
static const ff_type rows_type = {FF_TYPE_ARRAY, .count = 3, .item = &ff_vec3_type,
                                  .help = "K: [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]"};
static const ff_type flat_type = {FF_TYPE_ARRAY, .count = MATRIX_NUMBERS,
                                  .item = &ff_coordinate_type, .help = "K, row by row"};
static const ff_field intrinsics_options[] = {
    {NULL, FF_WHOLE, &named_type},
    {NULL, FF_WHOLE, &rows_type},
    {NULL, FF_WHOLE, &flat_type},
};
static const ff_type any_intrinsics = {FF_EITHER(ff_intrinsics, intrinsics_options)};

static bool read_intrinsics(ff_reader *reader, const cJSON *json, void *value) {
    if (cJSON_IsObject(json)) {
        return ff_read(reader, &named_type, json, value);
    }
    double k[3][3] = {{0}};
    if (!ff_read(reader, cJSON_IsNumber(json->child) ? &flat_type : &rows_type, json, k)) {
        return false;
    }
    *(ff_intrinsics *)value = (ff_intrinsics){k[0][0], k[1][1], k[0][2], k[1][2]};
    const char *fault = NULL;
    if (k[0][0] == 0 || k[1][1] == 0 || k[2][2] == 0) {
        fault = "is singular, with a zero on its diagonal";
    } else if (k[2][0] != 0 || k[2][1] != 0) {
        fault = "is transposed, or its last row is wrong";
    } else if (k[0][1] != 0 || k[1][0] != 0) {
        fault = "has a skew";
    } else if (k[0][0] < 0 || k[1][1] < 0 || k[2][2] != 1) {
        fault = "has a negative focal length, or does not end with 1";
    }
    return !fault ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                   "\"intrinsics\" %s; K is [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]", fault);
}

const ff_type ff_intrinsics_type = {FF_TYPE_CUSTOM, .size = sizeof(ff_intrinsics),
                                    .item = &any_intrinsics, .finish = read_intrinsics};

static const ff_type coefficients = {FF_TYPE_LIST, .item = &ff_coordinate_type};
// OpenCV's own functions return them as one row or one column.
static const ff_type one_row = {FF_TYPE_ARRAY, .count = 1, .item = &coefficients};
static const ff_field distortion_options[] = {
    {NULL, FF_WHOLE, &coefficients},
    {NULL, FF_WHOLE, &one_row},
    {NULL, FF_WHOLE, FF_LIST_OF(FF_ARRAY_OF(1, &ff_coordinate_type))},
};
static const ff_type any_distortion = {FF_EITHER(ff_doubles, distortion_options)};

static bool read_distortion(ff_reader *reader, const cJSON *json, void *value) {
    size_t form = !cJSON_IsArray(json->child) ? 0 : json->child->next ? 2 : 1;
    ff_doubles given = {0};
    if (!ff_read(reader, distortion_options[form].type, json, &given)) {
        return false;
    }
    if (!ff_is_distortion_count(given.count)) {
        return ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                       "\"distortion\" has 4, 5, 8, 12 or 14 coefficients, not %zu", given.count);
    }
    ff_camera *camera = (ff_camera *)((char *)value - offsetof(ff_camera, distortion));
    memcpy(camera->distortion, given.items, given.count * sizeof *given.items);
    camera->distortion_count = (uint32_t)given.count;
    return true;
}

const ff_type ff_distortion_type = {FF_TYPE_CUSTOM, .size = sizeof(double[FF_DISTORTION_TERMS]),
                                    .item = &any_distortion, .finish = read_distortion};

static bool refuse_camera_info(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    (void)value;
    return ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                   "\"camera_info\" names a file, which only the command line reads; send its K "
                   "as \"intrinsics\" and its D as \"distortion\"");
}

static const ff_field camera_info_options[] = {
    {NULL, FF_WHOLE, FF_TYPE(FF_TYPE_CUSTOM, .item = &ff_text_type, .finish = refuse_camera_info)}};
const ff_type ff_camera_info_type = {FF_TYPE_EITHER, .fields = camera_info_options, .count = 1};
