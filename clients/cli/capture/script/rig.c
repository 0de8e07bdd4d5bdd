#include "clients/cli/capture/script/rig.h"

#include <stdio.h>

#include "protocol/document/tables.h"

// A matrix that was printed with four decimals still passes.
static const double RIGID_SLACK = 1e-3;

static bool is_rigid(const ff_affine *matrix) {
    bool is_square = true;
    for (int axis = 0; axis < 3; axis++) {
        ff_vec3 column = ff_affine_column(matrix, axis);
        is_square &= fabs(ff_length(column) - 1) < RIGID_SLACK &&
                     fabs(ff_dot(column, ff_affine_column(matrix, (axis + 1) % 3))) < RIGID_SLACK;
    }
    return is_square && ff_affine_determinant(matrix) > 0;
}

static bool read_offset(ff_reader *reader, const cJSON *json, void *value) {
    ff_node_move move = {0};
    if (!ff_read(reader, &ff_node_move_type, json, &move)) {
        return false;
    }
    const ff_placement *placed = &move.placement;
    *(ff_affine *)value =
        placed->matrix ? *placed->matrix
                       : ff_affine_compose(placed->position, placed->rotation, placed->scale);
    return is_rigid(value) || ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                                      "an \"offset\" may move and turn, but not scale or mirror");
}

static const ff_type offset_type = {FF_TYPE_CUSTOM, .size = sizeof(ff_affine),
                                    .item = &ff_node_move_type, .finish = read_offset};

static const ff_field fields[] = {
    {"name", FF_AT(ff_rig_camera, name), &ff_text_type,
     "As a view's. It is {camera} in the names of files", .required = true},
    {"camera", FF_AT(ff_rig_camera, camera), FF_PATCH_ON(&ff_camera_type),
     "Merges over the script's camera. With a pose, it does not follow the script's motion"},
    {"offset", FF_AT(ff_rig_camera, offset), FF_POINTER_TO(&offset_type),
     "Its place relative to that pose, with x right, y down and z forward"},
    {"outputs", FF_AT(ff_rig_camera, outputs), FF_JSON_OF(&ff_outputs_type),
     "In place of the script's"},
    {"effects", FF_AT(ff_rig_camera, effects), FF_PATCH_ON(&ff_effects_type),
     "Merges over the script's effects"},
    {"patch", FF_AT(ff_rig_camera, patch), &ff_scene_patch_type,
     "Changes the scene for this camera alone"},
};

static bool keep_json(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    ((ff_rig_camera *)value)->json = json;
    return true;
}

static const ff_type camera_type = {FF_STRUCT(ff_rig_camera, fields), .name = "RigCamera",
                                    .help = "A camera or a lidar that takes a frame at every step",
                                    .finish = keep_json};

static bool check_names(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const ff_rig *rig = value;
    for (size_t i = 0; i < rig->count; i++) {
        for (size_t before = 0; before < i; before++) {
            if (strcmp(rig->items[i].name, rig->items[before].name) == 0) {
                return ff_fail_at(reader, "name", FF_ERR_INVALID_VALUE,
                                  "two of the rig's cameras are named \"%.120s\"",
                                  rig->items[i].name) ||
                       ff_fail_within(reader->error, "%zu", i);
            }
        }
    }
    return true;
}

const ff_type ff_rig_type = {FF_TYPE_LIST, FF_RANGE(1, FF_MOST_RIG_CAMERAS), .item = &camera_type,
                             .finish = check_names};

// Whether the pointer leads to something in `json`, as far as objects go.
static bool holds(const cJSON *json, const char *pointer) {
    while (*pointer && cJSON_IsObject(json)) {
        char key[FF_POINTER_SIZE];
        int length = (int)strcspn(pointer + 1, "/");
        snprintf(key, sizeof key, "%.*s", length, pointer + 1);
        json = cJSON_GetObjectItemCaseSensitive(json, key);
        pointer += 1 + length;
    }
    return json != NULL;
}

static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

// What a camera lacks is the rig's to give.
bool ff_point_into_rig(const ff_rig *rig, const ff_rig_camera *own, const cJSON *shared,
                       const char *place, ff_error *error) {
    const char *in_camera = after(place, "/camera");
    bool is_own = (*place && holds(own->json, place)) ||
                  (in_camera && own->camera && !holds(shared, in_camera));
    if (is_own || after(place, "/outputs")) {
        memmove(error->pointer, place, strlen(place) + 1);
    }
    if (is_own) {
        ff_error_prefix(error, "%td", own - rig->items);
        ff_error_prefix(error, "rig");
    }
    return is_own;
}
