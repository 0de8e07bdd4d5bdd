// BOP's scene-wise layout for 6D poses: a scene for each model, with lengths in millimetres.
#include <stdlib.h>

#include "clients/cli/capture/products/bop_models.h"
#include "protocol/codec/encode/encode.h"

#define SCENE_FOLDER "{split}_pbr/{index}/"
// As in its datasets with several sensors.
#define SENSOR "[_{camera}]"

enum { MILLIMETRES = 1000, KEY_SIZE = 24 };

// The files of a scene, and the members of a frame's note that go into them.
static const char *const parts[] = {"scene_camera", "scene_gt", "scene_gt_info"};

static bool check(const ff_camera_files *files, const ff_camera *camera, ff_error *error) {
    if (files->encodings[FF_OUTPUT_DEPTH].format != FF_FORMAT_PNG) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "BOP's depth is a PNG");
    }
    return (camera->type == FF_LENS_PERSPECTIVE && !ff_count_distortion_terms(camera)) ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "this dataset can only describe a perspective lens without distortion");
}

// A unit is a millimetre, or as many whole ones as the frame's farthest surface needs.
static ff_encoding choose_depth_encoding(const ff_shot *shot, const float *metres) {
    ff_encoding encoding = ff_files_of_shot(shot)->encodings[FF_OUTPUT_DEPTH];
    if (!encoding.scale_given) {
        double farthest = 0;
        for (size_t at = 0; at < (size_t)shot->frame->width * shot->frame->height; at++) {
            farthest = FF_MAX(farthest, metres[at]);
        }
        encoding.scale = MILLIMETRES / fmax(ceil(farthest * MILLIMETRES / UINT16_MAX), 1);
    }
    return encoding;
}

static bool write_depth(ff_shot *shot, const float *metres, ff_error *error) {
    return ff_write_plane(shot, shot->files[FF_OUTPUT_DEPTH], FF_OUTPUT_DEPTH, metres,
                          choose_depth_encoding(shot, metres), error);
}

static void add_pose(ff_trees *trees, cJSON *object, const char *rotation_key,
                     const char *shift_key, const ff_affine *pose) {
    double rotation[3][3];
    for (int row = 0; row < 3; row++) {
        memcpy(rotation[row], pose->rows[row], sizeof rotation[row]);
    }
    ff_tree_add(trees, object, rotation_key, ff_tree_numbers(trees, (const double *)rotation, 9));
    ff_tree_add(trees, object, shift_key,
                ff_tree_numbers(trees, ff_scale(ff_affine_column(pose, 3), MILLIMETRES).at, 3));
}

static const cJSON *describe_camera(ff_trees *trees, const cJSON *header, double scale) {
    double k[9] = {[0] = ff_tree_get_number(header, "/intrinsics/fx", 0),
                   [2] = ff_tree_get_number(header, "/intrinsics/cx", 0),
                   [4] = ff_tree_get_number(header, "/intrinsics/fy", 0),
                   [5] = ff_tree_get_number(header, "/intrinsics/cy", 0),
                   [8] = 1};
    ff_affine to_world = FF_IDENTITY;
    ff_affine from_world = FF_IDENTITY;
    ff_tree_read_matrix(ff_json_member(header, "camera_to_world"), &to_world);
    ff_affine_invert(&to_world, &from_world);
    cJSON *camera = ff_tree_container(trees, false);
    ff_tree_add(trees, camera, "cam_K", ff_tree_numbers(trees, k, FF_COUNT(k)));
    ff_tree_add_number(trees, camera, "depth_scale", MILLIMETRES / scale);
    add_pose(trees, camera, "cam_R_w2c", "cam_t_w2c", &from_world);
    return camera;
}

static bool add_truth(ff_shot *shot, const cJSON *object, double category, cJSON *poses,
                      ff_error *error) {
    ff_trees *trees = &shot->entry.trees;
    ff_affine pose;
    if (!ff_find_bop_pose(shot->entry.plan, shot->origin->nodes, object, &pose)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "the node \"%s\" is mirrored, which a BOP pose cannot express; give it a "
                       "scale that does not mirror it, or mirror the model's file",
                       ff_tree_get_text(object, "/node", ""));
    }
    cJSON *truth = ff_tree_container(trees, false);
    add_pose(trees, truth, "cam_R_m2c", "cam_t_m2c", &pose);
    ff_tree_add_number(trees, truth, "obj_id", category);
    ff_tree_add(trees, poses, NULL, truth);
    return true;
}

// As in bop_toolkit, a box's size is from its first pixel to its last, and a hidden object has
// none.
static const cJSON *describe_box(ff_trees *trees, const cJSON *object, const char *key) {
    double box[4] = {-1, -1, -1, -1};
    if (ff_tree_get_number(object, "/pixels", 0) > 0 &&
        ff_tree_read_numbers(ff_json_member(object, key), box, FF_COUNT(box))) {
        box[2]--;
        box[3]--;
    }
    return ff_tree_numbers(trees, box, FF_COUNT(box));
}

static const cJSON *describe_visibility(ff_trees *trees, const cJSON *object, size_t valid) {
    double seen = ff_tree_get_number(object, "/pixels", 0);
    double all = ff_tree_get_number(object, "/canvas_pixels", 0);
    cJSON *info = ff_tree_container(trees, false);
    ff_tree_add(trees, info, "bbox_obj", describe_box(trees, object, "canvas_box"));
    ff_tree_add(trees, info, "bbox_visib", describe_box(trees, object, "box"));
    ff_tree_add_number(trees, info, "px_count_all", all);
    ff_tree_add_number(trees, info, "px_count_valid", (double)valid);
    ff_tree_add_number(trees, info, "px_count_visib", seen);
    ff_tree_add_number(trees, info, "visib_fract", all ? seen / all : 0);
    return info;
}

static bool write_mask(ff_shot *shot, const char *folder, size_t place, const uint8_t *mask,
                       ff_error *error) {
    ff_ledger_entry *entry = &shot->entry;
    const char *pattern =
        ff_tree_printf(&entry->trees, SCENE_FOLDER "%s" SENSOR "/{frame}_%06zu.png", folder, place);
    const char *name = ff_frame_side_file(entry->plan, &entry->trees.arena, entry->model,
                                          entry->frame, pattern, error);
    ff_plane plane = {mask, shot->frame->width, shot->frame->height, FF_UINT8, 1};
    ff_buffer content = {0};
    return ff_write_encoded(shot, name, ff_encode_png(&plane, &content, error), &content, error);
}

// Leaves the whole silhouette in `mask`.
static bool write_masks(ff_shot *shot, const cJSON *object, size_t place, uint8_t *mask,
                        ff_error *error) {
    const ff_received_frame *frame = shot->frame;
    ff_paint_mask(ff_json_member(object, "mask"), frame->width, frame->height, mask);
    if (!write_mask(shot, "mask_visib", place, mask, error)) {
        return false;
    }
    ff_paint_mask(ff_json_member(object, "full_mask"), frame->width, frame->height, mask);
    return write_mask(shot, "mask", place, mask, error);
}

// The pixels of the mask at which the depth's file is not 0.
static size_t count_valid(const uint8_t *mask, const float *metres, size_t pixels, double scale) {
    size_t valid = 0;
    for (size_t at = 0; at < pixels; at++) {
        valid += mask[at] && metres[at] > 0 && round(metres[at] * scale) <= UINT16_MAX;
    }
    return valid;
}

static bool note_objects(ff_shot *shot, const float *metres, double scale, cJSON *poses,
                         cJSON *visibilities, ff_error *error) {
    ff_trees *trees = &shot->entry.trees;
    size_t pixels = (size_t)shot->frame->width * shot->frame->height;
    uint8_t *mask = calloc(pixels, 1);
    bool ok = mask || ff_fail_memory(error);
    size_t place = 0;
    FF_JSON_EACH(object, ff_json_member(shot->frame->header, "objects")) {
        double category = ff_label_of(shot->entry.plan, object);
        ok = ok && (!category || (add_truth(shot, object, category, poses, error) &&
                                  write_masks(shot, object, place++, mask, error)));
        if (ok && category) {
            size_t valid = count_valid(mask, metres, pixels, scale);
            ff_tree_add(trees, visibilities, NULL, describe_visibility(trees, object, valid));
        }
    }
    free(mask);
    return ok;
}

static bool note_frame(ff_shot *shot, cJSON *note, ff_error *error) {
    const cJSON *header = shot->frame->header;
    const float *metres = ff_raw_samples(shot->frame, FF_OUTPUT_DEPTH, error);
    ff_camera camera = ff_lens_of_frame(header);
    if (!metres || !check(ff_files_of_shot(shot), &camera, error)) {
        return false;
    }
    ff_trees *trees = &shot->entry.trees;
    double scale = choose_depth_encoding(shot, metres).scale;
    cJSON *poses = ff_tree_container(trees, true);
    cJSON *visibilities = ff_tree_container(trees, true);
    if (!note_objects(shot, metres, scale, poses, visibilities, error)) {
        return false;
    }
    const cJSON *members[FF_COUNT(parts)] = {describe_camera(trees, header, scale), poses,
                                             visibilities};
    for (size_t i = 0; i < FF_COUNT(parts); i++) {
        ff_tree_add(trees, note, parts[i], members[i]);
    }
    ff_tree_add(trees, note, "shapes", ff_note_bop_shapes(shot));
    ff_tree_add_number(trees, note, "width", shot->frame->width);
    ff_tree_add_number(trees, note, "height", shot->frame->height);
    return true;
}

// What one camera sees of the part of a model's scene that is for training, or of the other.
typedef struct {
    const ff_plan *plan;
    const ff_model *model;
    size_t camera;
    bool is_validation;
    ff_listing files[FF_COUNT(parts)];
} scene;

static bool lists_frame(const scene *s, size_t frame) {
    return ff_camera_of(&s->plan->script, frame) == s->camera &&
           ff_is_validation(s->plan, s->model, frame) == s->is_validation;
}

static bool list_frame(void *context, size_t frame, const cJSON *record, ff_error *error) {
    (void)error;
    scene *s = context;
    if (!lists_frame(s, frame)) {
        return true;
    }
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%zu", ff_step_of(&s->plan->script, frame));
    for (size_t i = 0; i < FF_COUNT(parts); i++) {
        ff_listing_add(&s->files[i], key, ff_json_member(ff_json_member(record, "note"), parts[i]));
    }
    return true;
}

static bool write_scene(scene *s, ff_error *error) {
    const ff_plan *plan = s->plan;
    size_t first = 0;
    while (first < ff_frames_of(plan, s->model) && !lists_frame(s, first)) {
        first++;
    }
    if (first == ff_frames_of(plan, s->model)) {
        return true;
    }
    ff_trees trees = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < FF_COUNT(parts); i++) {
        const char *name = ff_frame_side_file(
            plan, &trees.arena, s->model, first,
            ff_tree_printf(&trees, SCENE_FOLDER "%s" SENSOR ".json", parts[i]), error);
        ok = name && ff_listing_open(&s->files[i], plan, s->model, name, error);
        ff_listing_mark(&s->files[i], "{");
    }
    ok = ok && ff_ledger_visit(plan, s->model, list_frame, s, error);
    for (size_t i = 0; i < FF_COUNT(parts); i++) {
        ff_listing_mark(&s->files[i], "\n}\n");
        ok = ff_listing_close(&s->files[i], ok, error);
    }
    ff_trees_free(&trees);
    return ok;
}

static bool finish_model(const ff_plan *plan, const ff_retaker *retaker, const ff_model *model,
                         ff_error *error) {
    (void)retaker;
    bool ok = true;
    for (size_t camera = 0; ok && camera < ff_camera_count(&plan->script); camera++) {
        ok = write_scene(&(scene){plan, model, camera, false}, error) &&
             write_scene(&(scene){plan, model, camera, true}, error);
    }
    return ok;
}

// camera.json has the camera of a frame of the first step.
static bool write_camera(const ff_plan *plan, const bool *complete, size_t frame, ff_error *error) {
    static const struct {
        const char *key;
        int entry;
    } intrinsics[] = {{"fx", 0}, {"fy", 4}, {"cx", 2}, {"cy", 5}};
    size_t first = 0;
    while (first < plan->models.count && !complete[first]) {
        first++;
    }
    if (first == plan->models.count) {
        return true;
    }
    ff_trees trees = {0};
    const cJSON *note = ff_json_member(
        ff_tree_adopt(&trees, ff_ledger_read(plan, &plan->models.items[first], frame)), "note");
    cJSON *camera = ff_tree_container(&trees, false);
    for (size_t i = 0; i < FF_COUNT(intrinsics); i++) {
        ff_tree_add(
            &trees, camera, intrinsics[i].key,
            cJSON_GetArrayItem(ff_tree_get(note, "/scene_camera/cam_K"), intrinsics[i].entry));
    }
    ff_tree_add(&trees, camera, "width", ff_json_member(note, "width"));
    ff_tree_add(&trees, camera, "height", ff_json_member(note, "height"));
    ff_tree_add(&trees, camera, "depth_scale", ff_tree_get(note, "/scene_camera/depth_scale"));
    const char *name = ff_frame_side_file(plan, &trees.arena, &plan->models.items[first], frame,
                                          "camera" SENSOR ".json", error);
    bool ok =
        name && ff_trees_check(&trees, error) && ff_ledger_note_product(plan, NULL, name, error) &&
        ff_write_json(ff_path_join(&trees.arena, plan->folder, name), plan->drafts, camera, error);
    ff_trees_free(&trees);
    return ok;
}

static bool finish(const ff_plan *plan, const ff_retaker *retaker, const bool *complete,
                   ff_error *error) {
    bool ok = true;
    for (size_t camera = 0; ok && camera < ff_camera_count(&plan->script); camera++) {
        ok = write_camera(plan, complete, camera, error);
    }
    return ok && ff_write_bop_models(plan, retaker, complete, error);
}

const ff_dataset ff_bop_dataset = {.outputs = "{\"color\":\"jpeg\",\"depth\":\"png\"}",
                                   .annotations = "{\"split\":true,\"canvas\":true}",
                                   .names = {SCENE_FOLDER "rgb" SENSOR "/{frame}.{ext}",
                                             SCENE_FOLDER "{output}" SENSOR "/{frame}.{ext}"},
                                   .check = check,
                                   .write_depth = write_depth,
                                   .note = note_frame,
                                   .finish_model = finish_model,
                                   .finish = finish};
