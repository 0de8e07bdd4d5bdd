#include "clients/cli/capture/plan/plan.h"

#include <stdlib.h>

void ff_plan_free(ff_plan *plan) {
    ff_poses_free(&plan->poses);
    free(plan->models.items);
    for (size_t i = 0; i < plan->clutter.count; i++) {
        ff_trees_free(&plan->clutter.items[i].warnings.trees);
    }
    free(plan->clutter.items);
    free(plan->unreadable.items);
    free(plan->other_files.items);
    free(plan->categories.items);
    ff_map_free(&plan->node_ids);
    ff_trees_free(&plan->warnings.trees);
    ff_trees_free(&plan->trees);
    *plan = (ff_plan){0};
}

bool ff_plan_writes(const ff_plan *plan, size_t kind) {
    bool writes = false;
    for (size_t camera = 0; camera < ff_camera_count(&plan->script); camera++) {
        writes |= plan->files[camera].names[kind] != NULL;
    }
    return writes;
}

const cJSON *ff_model_node_fields(ff_trees *trees, const ff_plan *plan, const ff_model *model) {
    return ff_tree_merge(trees, &ff_node_type, plan->script.node, model->own_node);
}

const cJSON *ff_scene_of_one(ff_trees *trees, const ff_plan *plan, const ff_clutter_model *model) {
    const cJSON *scene = ff_tree_wrap(trees, "/nodes/" FF_MODEL_NODE, model->node);
    return ff_tree_replace(trees, scene, "materials", ff_json_member(plan->scene, "materials"));
}

// Evenly spaced, and staggered among the models, so that the share holds for any number of either.
bool ff_is_validation(const ff_plan *plan, const ff_model *model, size_t frame) {
    static const double rounding = 1e-6;
    double place = (double)(ff_arrangement_of(&plan->script, frame) + model->number);
    double share = plan->script.validation;
    return floor((place + 1) * share + rounding) > floor(place * share + rounding);
}
