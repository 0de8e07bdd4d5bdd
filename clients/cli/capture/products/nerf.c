// A transforms.json for each model, as Instant NGP and nerfstudio read it.
#include <stdlib.h>

#include "clients/cli/capture/products/parts.h"

#define FRAME_NAME "[{camera}/]{frame}"
#define POINTS_FILE "points.ply"

enum { MILLIMETRES = 1000, TERMS = 5 };

static bool check(const ff_camera_files *files, const ff_camera *camera, ff_error *error) {
    (void)files;
    return camera->type == FF_LENS_OPENCV_FISHEYE ||
           (camera->type == FF_LENS_PERSPECTIVE && ff_count_distortion_terms(camera) <= TERMS) ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "this dataset can only describe a perspective lens with up to five coefficients "
                   "of distortion, or an opencv_fisheye");
}

static const cJSON *describe_lens(ff_trees *trees, const ff_received_frame *frame) {
    static const char *const terms[2][TERMS + 1] = {{"k1", "k2", "p1", "p2", "k3"},
                                                    {"k1", "k2", "k3", "k4"}};
    ff_camera camera = ff_lens_of_frame(frame->header);
    bool is_fisheye = camera.type == FF_LENS_OPENCV_FISHEYE;
    double fx = ff_tree_get_number(frame->header, "/intrinsics/fx", 0);
    double fy = ff_tree_get_number(frame->header, "/intrinsics/fy", 0);
    cJSON *lens = ff_tree_container(trees, false);
    ff_tree_add_number(trees, lens, "camera_angle_x", 2 * atan2(frame->width, 2 * fx));
    ff_tree_add_number(trees, lens, "camera_angle_y", 2 * atan2(frame->height, 2 * fy));
    ff_tree_add_number(trees, lens, "fl_x", fx);
    ff_tree_add_number(trees, lens, "fl_y", fy);
    // There the first pixel's centre is at 0.5.
    ff_tree_add_number(trees, lens, "cx",
                       ff_tree_get_number(frame->header, "/intrinsics/cx", 0) + 0.5);
    ff_tree_add_number(trees, lens, "cy",
                       ff_tree_get_number(frame->header, "/intrinsics/cy", 0) + 0.5);
    ff_tree_add_number(trees, lens, "w", frame->width);
    ff_tree_add_number(trees, lens, "h", frame->height);
    for (size_t i = 0; terms[is_fisheye][i]; i++) {
        ff_tree_add_number(trees, lens, terms[is_fisheye][i], camera.distortion[i]);
    }
    ff_tree_add(trees, lens, "camera_model",
                ff_tree_text(trees, is_fisheye ? "OPENCV_FISHEYE" : "OPENCV"));
    return lens;
}

static bool write_millimetres(ff_shot *shot, const float *metres, ff_encoding encoding,
                              ff_error *error) {
    size_t count = (size_t)shot->frame->width * shot->frame->height;
    float *samples = malloc(count * sizeof *samples);
    if (!samples) {
        return ff_fail_memory(error);
    }
    for (size_t at = 0; at < count; at++) {
        samples[at] = metres[at] * MILLIMETRES;
    }
    bool ok = ff_write_plane(shot, shot->files[FF_OUTPUT_DEPTH], FF_OUTPUT_DEPTH, samples, encoding,
                             error);
    free(samples);
    return ok;
}

// nerfstudio reads .npy files and images, all as millimetres. Depth that was asked for in a form
// that it would misread gets a second file, which takes its place in transforms.json.
static bool write_depth(ff_shot *shot, const float *metres, ff_error *error) {
    ff_ledger_entry *entry = &shot->entry;
    ff_encoding encoding = ff_files_of_shot(shot)->encodings[FF_OUTPUT_DEPTH];
    if (encoding.format == FF_FORMAT_NPY || encoding.format == FF_FORMAT_EXR ||
        encoding.format == FF_FORMAT_TIFF) {
        return write_millimetres(shot, metres, encoding, error);
    }
    const char **name = &shot->files[FF_OUTPUT_DEPTH];
    if (!ff_write_plane(shot, *name, FF_OUTPUT_DEPTH, metres, encoding, error)) {
        return false;
    }
    if (encoding.format == FF_FORMAT_PNG && encoding.scale == MILLIMETRES) {
        return true;
    }
    const char *second = ff_frame_side_file(entry->plan, &entry->trees.arena, entry->model,
                                            entry->frame, "depth_mm/" FRAME_NAME ".npy", error);
    *name = second ? ff_tree_printf(&entry->trees, "%s%s", entry->model->folder, second) : NULL;
    return write_millimetres(shot, metres, (ff_encoding){FF_FORMAT_NPY}, error);
}

static bool note_frame(ff_shot *shot, cJSON *note, ff_error *error) {
    ff_trees *trees = &shot->entry.trees;
    size_t folder = strlen(shot->entry.model->folder);
    ff_affine pose = FF_IDENTITY;
    ff_tree_read_matrix(ff_json_member(shot->frame->header, "camera_to_world"), &pose);
    static const ff_affine opengl_to_opencv = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}};
    pose = ff_affine_multiply(&pose, &opengl_to_opencv);
    cJSON *frame = ff_tree_container(trees, false);
    ff_tree_add(trees, frame, "file_path",
                ff_tree_text(trees, shot->files[FF_OUTPUT_COLOR] + folder));
    if (shot->files[FF_OUTPUT_DEPTH]) {
        ff_tree_add(trees, frame, "depth_file_path",
                    ff_tree_text(trees, shot->files[FF_OUTPUT_DEPTH] + folder));
    }
    ff_tree_add(trees, frame, "transform_matrix", ff_tree_matrix(trees, &pose));
    ff_tree_add(trees, note, "frame", frame);
    ff_tree_add(trees, note, "lens", describe_lens(trees, shot->frame));
    ff_camera camera = ff_lens_of_frame(shot->frame->header);
    return check(ff_files_of_shot(shot), &camera, error);
}

typedef struct {
    const ff_plan *plan;
    const ff_model *model;
    bool is_validation; // of the names that are being listed
    ff_listing file;
    cJSON *lens; // the first frame's
    bool lens_varies;
} transforms;

static bool compare_lens(void *context, size_t frame, const cJSON *record, ff_error *error) {
    transforms *t = context;
    const cJSON *lens = ff_tree_get(record, "/note/lens");
    t->lens = frame ? t->lens : cJSON_Duplicate(lens, true);
    t->lens_varies |= !cJSON_Compare(lens, t->lens, true);
    return (t->lens || ff_fail_memory(error)) &&
           (strcmp(ff_tree_get_text(lens, "/camera_model", ""),
                   ff_tree_get_text(t->lens, "/camera_model", "")) == 0 ||
            ff_fail(error, FF_ERR_INVALID_VALUE, FF_MIXED_LENSES) ||
            ff_fail_in_frame(&t->plan->script, frame, error));
}

static bool list_frame(void *context, size_t frame, const cJSON *record, ff_error *error) {
    (void)frame;
    transforms *t = context;
    ff_trees trees = {0};
    ff_listing_add(&t->file, NULL,
                   ff_tree_merge(&trees, NULL, ff_tree_get(record, "/note/frame"),
                                 t->lens_varies ? ff_tree_get(record, "/note/lens") : NULL));
    bool ok = ff_trees_check(&trees, error);
    ff_trees_free(&trees);
    return ok;
}

static bool list_name(void *context, size_t frame, const cJSON *record, ff_error *error) {
    (void)error;
    transforms *t = context;
    if (ff_is_validation(t->plan, t->model, frame) == t->is_validation) {
        ff_listing_add(&t->file, NULL, ff_tree_get(record, "/note/frame/file_path"));
    }
    return true;
}

// nerfstudio wants all three lists once there is one.
static bool list_splits(transforms *t, ff_error *error) {
    static const char *const openings[] = {"\n],\"train_filenames\":[", "\n],\"val_filenames\":[",
                                           "\n],\"test_filenames\":["};
    bool ok = true;
    for (size_t i = 0; ok && i < FF_COUNT(openings); i++) {
        t->is_validation = i > 0;
        ff_listing_mark(&t->file, openings[i]);
        ok = ff_ledger_visit(t->plan, t->model, list_name, t, error);
    }
    return ok;
}

// nerfstudio lets a lens at the top win over those of the frames, so it is in one place only.
static bool finish_model(const ff_plan *plan, const ff_retaker *retaker, const ff_model *model,
                         ff_error *error) {
    ff_arena arena = {0};
    transforms t = {plan, model};
    const char *name = ff_arena_printf(&arena, "%stransforms.json", model->folder);
    const char *points = ff_arena_printf(&arena, "%s" POINTS_FILE, model->folder);
    bool ok = ((name && points) || ff_fail_memory(error)) &&
              ff_write_seed_points(plan, retaker, model, points, error) &&
              ff_ledger_visit(plan, model, compare_lens, &t, error) &&
              ff_listing_open(&t.file, plan, model, name, error);
    ff_listing_mark(&t.file, "{");
    FF_JSON_EACH(member, t.lens_varies ? NULL : t.lens) {
        ff_listing_add(&t.file, member->string, member);
    }
    if (t.lens_varies) {
        ff_listing_add(&t.file, "camera_model", ff_json_member(t.lens, "camera_model"));
    }
    ff_listing_add(&t.file, "ply_file_path",
                   &(cJSON){.type = cJSON_String, .valuestring = POINTS_FILE});
    ff_listing_mark(&t.file, ",\n\"frames\":[");
    ok = ok && ff_ledger_visit(plan, model, list_frame, &t, error) &&
         (!plan->script.validation || list_splits(&t, error));
    ff_listing_mark(&t.file, "\n]}\n");
    cJSON_Delete(t.lens);
    ff_arena_free(&arena);
    return ff_listing_close(&t.file, ok, error);
}

const ff_dataset ff_nerf_dataset = {
    .outputs = "{\"color\":\"png\"}",
    .names = {"images/" FRAME_NAME ".{ext}", "{output}/" FRAME_NAME ".{ext}"},
    .has_folder_per_model = true,
    .check = check,
    .write_depth = write_depth,
    .note = note_frame,
    .finish_model = finish_model};
