// transforms.json, as the Blender scenes, Instant NGP and nerfstudio write it.
#include <string.h>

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

static bool is_pinhole(lookup *in) {
    const char *model = ff_tree_get_text(find(in, "camera_model"), "", "OPENCV");
    return (strcmp(model, "OPENCV") == 0 || strstr(model, "PINHOLE")) &&
           !cJSON_IsTrue(find(in, "is_fisheye")) && find_number(in, "k4", 0) == 0;
}

static bool read_lens(lookup *in, ff_pose_lens *lens) {
    static const char *const coefficients[] = {"k1", "k2", "p1", "p2", "k3"};
    if (!is_pinhole(in)) {
        return ff_fail(in->error, FF_ERR_UNSUPPORTED,
                       "the lens is not OpenCV's pinhole; give one in the script's \"camera\"");
    }
    *lens = (ff_pose_lens){find_number(in, "w", 0), find_number(in, "h", 0)};
    double focal = find_number(in, "fl_x", 0);
    if (focal > 0 && lens->width > 0 && lens->height > 0) {
        // Here the first pixel's centre is at 0.5.
        lens->intrinsics = (ff_intrinsics){focal, find_number(in, "fl_y", focal),
                                           find_number(in, "cx", lens->width / 2) - 0.5,
                                           find_number(in, "cy", lens->height / 2) - 0.5};
    } else {
        lens->fov_x = find_number(in, "camera_angle_x", 0) / ff_radians(1);
        lens->fov_y = lens->fov_x ? 0 : find_number(in, "camera_angle_y", 0) / ff_radians(1);
        if (focal > 0 && !lens->fov_x && !lens->fov_y) {
            return ff_fail(in->error, FF_ERR_MISSING_FIELD, "\"fl_x\" needs \"w\" and \"h\"");
        }
    }
    for (size_t i = 0; i < FF_COUNT(coefficients); i++) {
        lens->distortion[i] = find_number(in, coefficients[i], 0);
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
    if (pose.lens && !read_lens(in, &lens)) {
        return false;
    }
    if (pose.lens && !lens.intrinsics.fx && !lens.fov_x && !lens.fov_y) {
        ff_warn(source->subject,
                "there is no camera_angle_x or fl_x, so the lens is the default one");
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
