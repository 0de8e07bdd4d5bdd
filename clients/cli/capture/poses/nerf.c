// transforms.json, as the Blender scenes, Instant NGP and nerfstudio write it.
#include <string.h>

#include "clients/cli/capture/poses/lens_models.h"
#include "clients/cli/capture/poses/readers.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/local/trees.h"

typedef struct {
    const cJSON *root, *frame;
    ff_error *error;
    bool failed;
} lookup;

// A frame may override the file's lens.
static const cJSON *find(const lookup *in, const char *key) {
    const cJSON *own = ff_json_member(in->frame, key);
    return own ? own : ff_json_member(in->root, key);
}

static double find_number(lookup *in, const char *key, double fallback) {
    const cJSON *value = find(in, key);
    if (value && !cJSON_IsNumber(value)) {
        in->failed = !ff_fail(in->error, FF_ERR_INVALID_VALUE, "\"%s\" must be a number", key);
    }
    return ff_tree_get_number(value, "", fallback);
}

// Instant NGP has flags in place of a model's name. Its "equirectangular" is another projection.
static const char *name_model(const lookup *in) {
    if (cJSON_IsTrue(find(in, "equirectangular")) || find(in, "ftheta_p0")) {
        return find(in, "ftheta_p0") ? "f-theta" : "\"equirectangular\" of Instant NGP";
    }
    return cJSON_IsTrue(find(in, "is_fisheye")) ? "OPENCV_FISHEYE"
           : cJSON_IsTrue(find(in, "latlong"))
               ? "EQUIRECTANGULAR"
               : ff_tree_get_text(find(in, "camera_model"), "", "OPENCV");
}

// nerfstudio's list of six stands in for the named terms, and FISHEYE624 has one of twelve.
static bool read_distortion(lookup *in, double terms[FF_TERM_COUNT]) {
    enum { SHORT_LIST = 6 };
    static const char *const keys[FF_TERM_COUNT] = {[FF_TERM_K1] = "k1",
                                                    "k2",
                                                    "k3",
                                                    "k4",
                                                    "k5",
                                                    "k6",
                                                    "p1",
                                                    "p2",
                                                    "sx1",
                                                    "sx2",
                                                    "sy1",
                                                    "sy2",
                                                    "omega"};
    for (size_t term = FF_TERM_K1; keys[term]; term++) {
        terms[term] = find_number(in, keys[term], 0);
    }
    const cJSON *list = find(in, "distortion_params");
    double six[SHORT_LIST];
    if (ff_tree_read_numbers(list, six, SHORT_LIST)) {
        memcpy(terms + FF_TERM_K1, six, 4 * sizeof *six);
        memcpy(terms + FF_TERM_P1, six + 4, 2 * sizeof *six);
        return true;
    }
    return !list || ff_tree_read_numbers(list, terms + FF_TERM_K1, FF_TERM_SHAPE - FF_TERM_K1) ||
           ff_fail(in->error, FF_ERR_INVALID_VALUE, "\"distortion_params\" has 6 or 12 numbers");
}

static bool read_lens(const ff_pose_source *source, lookup *in, ff_pose_lens *lens) {
    const ff_lens_model *model = ff_lens_model_named(name_model(in));
    double terms[FF_TERM_COUNT] = {0};
    if (!model) {
        return ff_refuse_lens(name_model(in), in->error);
    }
    if (!read_distortion(in, terms)) {
        return false;
    }
    bool is_pinhole = model->projection == FF_PROJECTION_PINHOLE;
    // Elsewhere it multiplies the radius's eighth power, which OpenCV's model lacks.
    if (is_pinhole && terms[FF_TERM_K1 + 3] && !strchr(model->parameters, '4')) {
        return ff_refuse_lens("OPENCV with a k4", in->error);
    }
    *lens = (ff_pose_lens){find_number(in, "w", 0), find_number(in, "h", 0)};
    terms[FF_TERM_FX] = find_number(in, "fl_x", find_number(in, "fl_y", 0));
    terms[FF_TERM_FY] = find_number(in, "fl_y", terms[FF_TERM_FX]);
    terms[FF_TERM_CX] = find_number(in, "cx", lens->width / 2);
    terms[FF_TERM_CY] = find_number(in, "cy", lens->height / 2);
    if (!is_pinhole || (terms[FF_TERM_FX] > 0 && lens->width > 0 && lens->height > 0)) {
        return !in->failed && ff_make_lens(model, terms, source->subject, lens, in->error);
    }
    ff_order_distortion(terms, lens);
    lens->fov_x = find_number(in, "camera_angle_x", 0) / ff_radians(1);
    lens->fov_y = lens->fov_x ? 0 : find_number(in, "camera_angle_y", 0) / ff_radians(1);
    if (!in->failed && !lens->fov_x && !lens->fov_y) {
        if (terms[FF_TERM_FX] > 0) {
            return ff_fail(in->error, FF_ERR_MISSING_FIELD, "\"fl_x\" needs \"w\" and \"h\"");
        }
        ff_warn(source->subject,
                "there is no camera_angle_x or fl_x, so the lens is the default one");
    }
    return !in->failed;
}

// Some tools leave out the last row.
static bool read_matrix(const cJSON *rows, ff_affine *matrix, ff_error *error) {
    if (cJSON_IsArray(rows) && cJSON_GetArraySize(rows) == 3) {
        return ff_read(&(ff_reader){.error = error, .key = "transform_matrix"},
                       FF_ARRAY_OF(3, FF_ARRAY_OF(4, &ff_coordinate_type)), rows, matrix);
    }
    return ff_read(&(ff_reader){.error = error, .key = "transform_matrix"}, &ff_matrix_type, rows,
                   matrix);
}

static bool read_frame(const ff_pose_source *source, lookup *in, ff_poses *poses) {
    ff_pose_lens lens = {0};
    ff_pose pose = {ff_tree_get_text(in->frame, "/file_path", NULL),
                    source->keeps_lens ? &lens : NULL, FF_POSE_CAMERA_TO_WORLD};
    if (pose.lens && !read_lens(source, in, &lens)) {
        return false;
    }
    return (read_matrix(ff_json_member(in->frame, "transform_matrix"), &pose.matrix, in->error) ||
            ff_fail_within(in->error, "transform_matrix")) &&
           ff_poses_add(poses, pose, in->error);
}

bool ff_read_nerf_poses(const ff_pose_source *source, ff_bytes text, ff_poses *poses,
                        ff_error *error) {
    cJSON *root = ff_json_parse(text, NULL, error);
    const cJSON *frames = ff_json_member(root, "frames");
    bool ok = root && (cJSON_IsArray(frames) ||
                       ff_fail(error, FF_ERR_MISSING_FIELD, "there is no list of \"frames\""));
    for (const cJSON *frame = ok ? frames->child : NULL; ok && frame; frame = frame->next) {
        ok = read_frame(source, &(lookup){root, frame, error}, poses) ||
             ff_fail_within(error, "%zu", poses->list.count) || ff_fail_within(error, "frames");
    }
    cJSON_Delete(root);
    return ok;
}
