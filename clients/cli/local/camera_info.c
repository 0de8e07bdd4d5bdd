#include "clients/cli/local/camera_info.h"

#include <stdlib.h>
#include <yaml.h>

#include "clients/cli/local/files.h"
#include "clients/cli/local/trees.h"
#include "protocol/document/types.h"

enum { MOST_BYTES = 16 << 10, MATRIX_NUMBERS = 9 };

typedef struct {
    yaml_document_t document;
    ff_error *error;
} reader;

static const char *text_of(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

// The member with either name, in any letter case; NULL if there is none.
static yaml_node_t *find(reader *self, const yaml_node_t *map, const char *name,
                         const char *other) {
    if (!map || map->type != YAML_MAPPING_NODE) {
        return NULL;
    }
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++) {
        const char *key = text_of(yaml_document_get_node(&self->document, pair->key));
        if (strcasecmp(key, name) == 0 || (other && strcasecmp(key, other) == 0)) {
            return yaml_document_get_node(&self->document, pair->value);
        }
    }
    return NULL;
}

static bool read_number(reader *self, const yaml_node_t *node, const char *name, double *number) {
    char *end;
    *number = strtod(text_of(node), &end);
    return (end > text_of(node) && !*end && isfinite(*number)) ||
           ff_fail(self->error, FF_ERR_INVALID_VALUE, "line %zu: %s has no number here",
                   node->start_mark.line + 1, name);
}

// `number` stays as it is if the member is absent or 0.
static bool read_count(reader *self, const yaml_node_t *map, const char *name, const char *other,
                       double *number) {
    const yaml_node_t *node = find(self, map, name, other);
    double given = 0;
    if (!node) {
        return true;
    }
    if (!read_number(self, node, name, &given)) {
        return false;
    }
    *number = given != 0 ? given : *number;
    return (given >= 0 && given <= INT32_MAX && given == floor(given)) ||
           ff_fail(self->error, FF_ERR_INVALID_VALUE, "line %zu: %s must be a whole number",
                   node->start_mark.line + 1, name);
}

// A list, alone or as the "data" of a matrix. An absent one is empty.
static bool read_list(reader *self, const yaml_node_t *node, const char *name, double *numbers,
                      size_t most, size_t *count) {
    *count = 0;
    if (!node) {
        return true;
    }
    const yaml_node_t *list =
        node->type == YAML_MAPPING_NODE ? find(self, node, "data", NULL) : node;
    if (!list || list->type != YAML_SEQUENCE_NODE ||
        (size_t)(list->data.sequence.items.top - list->data.sequence.items.start) > most) {
        return ff_fail(self->error, FF_ERR_INVALID_VALUE,
                       "line %zu: %s must be a list of up to %zu numbers",
                       node->start_mark.line + 1, name, most);
    }
    for (const yaml_node_item_t *item = list->data.sequence.items.start;
         item < list->data.sequence.items.top; item++) {
        if (!read_number(self, yaml_document_get_node(&self->document, *item), name,
                         &numbers[(*count)++])) {
            return false;
        }
    }
    return true;
}

static bool read_matrix(reader *self, const yaml_node_t *root, ff_intrinsics *intrinsics) {
    const yaml_node_t *node = find(self, root, "camera_matrix", "k");
    double k[MATRIX_NUMBERS];
    size_t count;
    if (!node) {
        return ff_fail(self->error, FF_ERR_MISSING_FIELD,
                       "there is no camera_matrix or K, so this is no camera_info");
    }
    if (!read_list(self, node, "the camera matrix", k, MATRIX_NUMBERS, &count)) {
        return false;
    }
    const char *fault = NULL;
    if (count < MATRIX_NUMBERS) {
        fault = "needs 9 numbers";
    } else if (k[0] <= 0 || k[4] <= 0) {
        fault = "is singular or mirrored, as that of an uncalibrated camera is";
    } else if (k[1] != 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
        fault = "must be fx, 0, cx, 0, fy, cy, 0, 0, 1";
    } else {
        *intrinsics = (ff_intrinsics){k[0], k[4], k[2], k[5]};
    }
    return !fault || ff_fail(self->error, FF_ERR_INVALID_VALUE, "line %zu: the camera matrix %s",
                             node->start_mark.line + 1, fault);
}

static bool read_distortion(reader *self, const yaml_node_t *root, ff_camera_info *info) {
    const char *model = text_of(find(self, root, "distortion_model", NULL));
    info->is_fisheye = strcmp(model, "equidistant") == 0 || strcmp(model, "fisheye") == 0;
    if (*model && !info->is_fisheye && strcmp(model, "plumb_bob") != 0 &&
        strcmp(model, "rational_polynomial") != 0) {
        return ff_fail(self->error, FF_ERR_UNSUPPORTED,
                       "the distortion_model \"%.40s\" is not plumb_bob, rational_polynomial or "
                       "equidistant",
                       model);
    }
    const yaml_node_t *node = find(self, root, "distortion_coefficients", "d");
    size_t count;
    if (!read_list(self, node, "the distortion", info->distortion, FF_DISTORTION_TERMS, &count)) {
        return false;
    }
    // Some drivers pad a fisheye's four to five.
    count -= info->is_fisheye && count == 5 && info->distortion[4] == 0;
    info->distortion_count = count ? count : 4;
    return !count || (info->is_fisheye ? count == 4 : ff_is_distortion_count(count)) ||
           ff_fail(self->error, FF_ERR_INVALID_VALUE,
                   "line %zu: the distortion has %zu coefficients, not %s",
                   node->start_mark.line + 1, count, info->is_fisheye ? "4" : "4, 5, 8, 12 or 14");
}

// The intrinsics follow the region and the binning as they do in ROS's image_geometry.
static bool read_size(reader *self, const yaml_node_t *root, ff_camera_info *info) {
    const yaml_node_t *region = find(self, root, "roi", NULL);
    double left = 0;
    double top = 0;
    double across = 1;
    double down = 1;
    if (!read_count(self, root, "image_width", "width", &info->width) ||
        !read_count(self, root, "image_height", "height", &info->height) ||
        !read_count(self, region, "width", NULL, &info->width) ||
        !read_count(self, region, "height", NULL, &info->height) ||
        !read_count(self, region, "x_offset", NULL, &left) ||
        !read_count(self, region, "y_offset", NULL, &top) ||
        !read_count(self, root, "binning_x", NULL, &across) ||
        !read_count(self, root, "binning_y", NULL, &down)) {
        return false;
    }
    ff_intrinsics *k = &info->intrinsics;
    *k = (ff_intrinsics){k->fx / across, k->fy / down, (k->cx - left) / across,
                         (k->cy - top) / down};
    info->width = floor(info->width / across);
    info->height = floor(info->height / down);
    return (info->width > 0 && info->height > 0) ||
           ff_fail(self->error, FF_ERR_MISSING_FIELD, "there is no image_width and image_height");
}

bool ff_camera_info_parse(ff_bytes text, ff_camera_info *info, ff_error *error) {
    // OpenCV begins its files with a directive that is not YAML.
    static const char opencv_mark[] = "%YAML:1.0";
    size_t size = FF_MIN(text.size, MOST_BYTES);
    size_t skipped =
        size >= strlen(opencv_mark) && !memcmp(text.data, opencv_mark, strlen(opencv_mark))
            ? strlen(opencv_mark)
            : 0;
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        return ff_fail_memory(error);
    }
    yaml_parser_set_input_string(&parser, size ? text.data + skipped : (const uint8_t *)"",
                                 size - skipped);
    reader self = {.error = error};
    bool sound =
        yaml_parser_load(&parser, &self.document) ||
        ff_fail(error, FF_ERR_INVALID_VALUE, "line %zu is not YAML: %s%s",
                parser.problem_mark.line + 1, parser.problem ? parser.problem : "no memory",
                size < text.size ? "; only the first 16 KiB are read" : "");
    yaml_parser_delete(&parser);
    if (!sound) {
        return false;
    }
    *info = (ff_camera_info){0};
    const yaml_node_t *root = yaml_document_get_root_node(&self.document);
    sound = read_matrix(&self, root, &info->intrinsics) && read_distortion(&self, root, info) &&
            read_size(&self, root, info);
    yaml_document_delete(&self.document);
    return sound;
}

static void resize(ff_camera_info *info, double width, double height) {
    width = width > 0    ? width
            : height > 0 ? round(height * info->width / info->height)
                         : info->width;
    height = height > 0 ? height : round(width * info->height / info->width);
    double across = width / info->width;
    double down = height / info->height;
    ff_intrinsics *k = &info->intrinsics;
    *k = (ff_intrinsics){k->fx * across, k->fy * down, k->cx * across + (across - 1) / 2,
                         k->cy * down + (down - 1) / 2};
    info->width = width;
    info->height = height;
}

// What the camera has already wins.
static bool add_absent(cJSON *camera, const char *key, cJSON *value) {
    bool is_absent = !cJSON_GetObjectItemCaseSensitive(camera, key);
    bool added = is_absent && cJSON_AddItemToObject(camera, key, value);
    if (!added) {
        cJSON_Delete(value);
    }
    return added || !is_absent;
}

static bool add_lens(cJSON *camera, const ff_camera_info *info) {
    const ff_intrinsics *k = &info->intrinsics;
    const double matrix[MATRIX_NUMBERS] = {k->fx, 0, k->cx, 0, k->fy, k->cy, 0, 0, 1};
    return add_absent(camera, "width", cJSON_CreateNumber(info->width)) &&
           add_absent(camera, "height", cJSON_CreateNumber(info->height)) &&
           add_absent(camera, "type",
                      cJSON_CreateString(info->is_fisheye ? "opencv_fisheye" : "perspective")) &&
           add_absent(camera, "intrinsics", cJSON_CreateDoubleArray(matrix, MATRIX_NUMBERS)) &&
           add_absent(camera, "distortion",
                      cJSON_CreateDoubleArray(info->distortion, (int)info->distortion_count));
}

bool ff_expand_camera_info(cJSON *camera, const char *folder, ff_error *error) {
    ff_arena arena = {0};
    const char *path =
        ff_path_resolve(&arena, folder, ff_tree_get_text(camera, "/camera_info", ""));
    ff_file file = {0};
    ff_camera_info info = {0};
    bool sound = (path || ff_fail_memory(error)) && ff_file_open(path, &file, error) &&
                 (ff_camera_info_parse(file.bytes, &info, error) || ff_fail_about(error, path));
    ff_file_close(&file);
    ff_arena_free(&arena);
    if (!sound) {
        return ff_fail_within(error, "camera_info");
    }
    cJSON_DeleteItemFromObjectCaseSensitive(camera, "camera_info");
    resize(&info, ff_tree_get_number(camera, "/width", 0),
           ff_tree_get_number(camera, "/height", 0));
    return add_lens(camera, &info) || ff_fail_memory(error);
}
