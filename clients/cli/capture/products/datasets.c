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

double ff_category_of(const ff_plan *plan, const cJSON *object) {
    return ff_tree_get_number(object, plan->has_classes ? "/class" : "/id", 0);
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
