// What the datasets have in common.
#include "clients/cli/capture/products/parts.h"

static const ff_dataset plain_layout = {.outputs = "{\"color\":\"png\"}",
                                        .color_name = "{frame}.{output}.{ext}",
                                        .other_names = "{frame}.{output}.{ext}",
                                        .has_folder_per_model = true};

const ff_dataset *ff_dataset_of(const ff_plan *plan) {
    static const ff_dataset *const datasets[FF_DATASET_COUNT] = {
        [FF_DATASET_NONE] = &plain_layout,
        [FF_DATASET_BOP] = &ff_bop_dataset,
        [FF_DATASET_COCO] = &ff_coco_dataset,
        [FF_DATASET_NERF] = &ff_nerf_dataset};
    return datasets[plan->script.dataset];
}

bool ff_check_pinhole(const ff_camera *camera, bool may_distort, ff_error *error) {
    bool distorts = false;
    for (size_t i = 0; i < FF_COUNT(camera->distortion); i++) {
        distorts |= camera->distortion[i] != 0;
    }
    return (camera->type == FF_LENS_PERSPECTIVE && (may_distort || !distorts)) ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "this dataset can only describe a perspective lens%s",
                   may_distort ? "" : " without distortion");
}

bool ff_check_frame_pinhole(const cJSON *header, bool may_distort, ff_error *error) {
    bool is_perspective = strcmp(ff_tree_get_text(header, "/lens", ""), "perspective") == 0;
    ff_camera camera = {.type = is_perspective ? FF_LENS_PERSPECTIVE : FF_LENS_ORTHOGRAPHIC};
    ff_tree_read_numbers(ff_json_member(header, "distortion"), camera.distortion,
                         FF_COUNT(camera.distortion));
    return ff_check_pinhole(&camera, may_distort, error);
}
