// What the datasets have in common.
#include "clients/cli/capture/products/parts.h"

#define PLAIN_NAME "[{camera}/]{frame}.{output}.{ext}"

static const ff_dataset plain_layout = {
    .outputs = "{\"color\":\"png\"}",
    .names = {PLAIN_NAME, PLAIN_NAME},
    .split_names = {"{split}/" PLAIN_NAME, "{split}/" PLAIN_NAME},
    .has_folder_per_model = true};

const ff_dataset *ff_dataset_of(const ff_plan *plan) {
    static const ff_dataset *const datasets[FF_DATASET_COUNT] = {
        [FF_DATASET_NONE] = &plain_layout,
        [FF_DATASET_BOP] = &ff_bop_dataset,
        [FF_DATASET_COCO] = &ff_coco_dataset,
        [FF_DATASET_NERF] = &ff_nerf_dataset,
        [FF_DATASET_YOLO] = &ff_yolo_dataset};
    return datasets[plan->script.dataset];
}

const cJSON *ff_label_annotations(ff_trees *trees, const ff_plan *plan) {
    const char *own = ff_dataset_of(plan)->annotations;
    const cJSON *annotations = ff_tree_literal(trees, own ? own : FF_VISIBLE_MASKS);
    return plan->script.min_visible ? ff_tree_replace(trees, annotations, "visible_only", NULL)
                                    : annotations;
}

// BOP lists what is hidden too, and counts what lies outside the picture as hidden.
double ff_label_of(const ff_plan *plan, const cJSON *object) {
    bool is_bop = plan->script.dataset == FF_DATASET_BOP;
    double seen = ff_tree_get_number(object, "/pixels", 0);
    double all = ff_tree_get_number(object, is_bop ? "/canvas_pixels" : "/full_pixels", 0);
    if (seen ? seen < plan->script.min_visible * all : !is_bop || plan->script.min_visible) {
        return 0;
    }
    return ff_dataset_of(plan)->has_categories
               ? ff_plan_category_of(plan, object)
               : ff_tree_get_number(object, plan->has_classes ? "/class" : "/id", 0);
}

// The runs go down the columns, and the first is of pixels outside the mask.
void ff_paint_mask(const cJSON *runs, size_t width, size_t height, uint8_t *mask) {
    memset(mask, 0, width * height);
    size_t at = 0;
    bool inside = false;
    FF_JSON_EACH(count, ff_json_member(runs, "counts")) {
        size_t end = at + (size_t)FF_CLAMP(count->valuedouble, 0, (double)(width * height - at));
        for (; inside && at < end; at++) {
            mask[at % height * width + at / height] = UINT8_MAX;
        }
        at = end;
        inside = !inside;
    }
}

bool ff_visit_records(const ff_plan *plan, const bool *complete, const ff_model **current,
                      ff_record_visitor *visit, void *context, ff_error *error) {
    for (size_t i = 0; i < plan->models.count; i++) {
        *current = &plan->models.items[i];
        if (complete[i] && !ff_ledger_visit(plan, *current, visit, context, error)) {
            return false;
        }
    }
    return true;
}

ff_camera ff_lens_of_frame(const cJSON *header) {
    const char *lens = ff_tree_get_text(header, "/lens", "");
    ff_camera camera = {.type = strcmp(lens, "perspective") == 0      ? FF_LENS_PERSPECTIVE
                                : strcmp(lens, "opencv_fisheye") == 0 ? FF_LENS_OPENCV_FISHEYE
                                                                      : FF_LENS_COUNT};
    const cJSON *distortion = ff_json_member(header, "distortion");
    ff_tree_read_numbers(
        distortion, camera.distortion,
        FF_MIN((size_t)cJSON_GetArraySize(distortion), FF_COUNT(camera.distortion)));
    return camera;
}

size_t ff_count_distortion_terms(const ff_camera *camera) {
    size_t count = FF_COUNT(camera->distortion);
    while (count && !camera->distortion[count - 1]) {
        count--;
    }
    return count;
}
