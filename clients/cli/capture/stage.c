#include "clients/cli/capture/stage.h"

#include "clients/cli/remote/assets.h"

// With no scene of the script's, the model says which way is up.
static const cJSON *surroundings(ff_trees *trees, const ff_plan *plan, const cJSON *description) {
    return plan->script.scene
               ? plan->scene
               : ff_tree_set(trees, plan->scene, "/up", ff_json_member(description, "up"));
}

// The offset is an instance's, which leaves the node's own placement to the script.
static bool fit(ff_trees *trees, const ff_plan *plan, const cJSON *description, cJSON *node,
                cJSON *source, ff_error *error) {
    ff_box bounds;
    ff_vec3 size = ff_asset_bounds(description, &bounds) ? ff_subtract(bounds.max, bounds.min)
                                                         : FF_VEC3(0, 0, 0);
    double unit = plan->script.fit / fmax(fmax(size.x, size.y), size.z);
    if (!isfinite(unit) || unit <= 0) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "it has no size, so it cannot be fitted");
    }
    ff_vec3 anchor = ff_box_centre(&bounds);
    int up = ff_is_z_up(surroundings(trees, plan, description)) ? 2 : 1;
    anchor.at[up] = plan->script.stands ? bounds.min.at[up] : anchor.at[up];
    const cJSON *offset = ff_tree_numbers(trees, ff_scale(anchor, -unit).at, 3);
    cJSON *instances = ff_tree_container(trees, true);
    ff_tree_add(trees, instances, NULL, ff_tree_wrap(trees, "/position", offset));
    ff_tree_add(trees, node, "instances", instances);
    ff_tree_add_number(trees, node, "unit", unit);
    ff_tree_add_number(trees, source, "unit", unit);
    ff_tree_add(trees, source, "offset", offset);
    return true;
}

static const cJSON *make_node(const ff_plan *plan, const ff_model *model, const cJSON *description,
                              ff_model_stage *stage, ff_error *error) {
    ff_trees *trees = &stage->trees;
    cJSON *node = ff_tree_container(trees, false);
    cJSON *source = ff_tree_container(trees, false);
    ff_tree_add(trees, node, "asset", ff_json_member(description, "id"));
    ff_tree_add(trees, source, "asset", ff_json_member(description, "id"));
    if (plan->first_class) {
        double number = ff_tree_get_number(plan->script.node, "/class",
                                           (double)(plan->first_class + model->index));
        ff_tree_add_number(trees, node, "class", number);
        ff_tree_add_number(trees, source, "class", number);
    }
    if (plan->script.play && !ff_tree_get(plan->script.node, "/animation/name")) {
        ff_tree_add(trees, node, "animation", ff_tree_literal(trees, "{\"index\":0}"));
    }
    stage->source = source;
    return !plan->script.fit || fit(trees, plan, description, node, source, error)
               ? ff_tree_merge(trees, NULL, node, plan->script.node)
               : NULL;
}

bool ff_stage_model(const ff_plan *plan, const ff_model *model, const cJSON *description,
                    ff_model_stage *stage, ff_error *error) {
    ff_trees *trees = &stage->trees;
    const cJSON *node = description ? make_node(plan, model, description, stage, error) : NULL;
    const cJSON *patch = ff_tree_wrap(trees, "/nodes/" FF_MODEL_NODE, node);
    const cJSON *nodes = ff_tree_get(plan->request, "/patch/nodes");
    nodes = node ? ff_tree_replace(trees, nodes, FF_MODEL_NODE, node) : nodes;
    const cJSON *scene = surroundings(trees, plan, description);
    stage->request = ff_tree_replace(trees, ff_tree_replace(trees, plan->request, "scene", scene),
                                     "patch", ff_tree_wrap(trees, "/nodes", nodes));
    // A lone model's name does not count, so that another in its place is seen in the same way.
    ff_chance chance = ff_chance_named((ff_chance){plan->script.seed},
                                       plan->script.models.count ? model->name : "");
    stage->sequence = (ff_sequence){&plan->script,
                                    &plan->poses,
                                    ff_tree_merge(trees, &ff_scene_type, scene, patch),
                                    {.distance = 1},
                                    chance};
    return ff_trees_check(trees, error) && (node || !description);
}

const cJSON *ff_stage_request(ff_trees *trees, const ff_model_stage *stage, size_t first,
                              size_t count) {
    cJSON *views = ff_tree_container(trees, true);
    for (size_t frame = first; frame < first + count; frame++) {
        ff_tree_add(trees, views, NULL, ff_make_view(trees, &stage->sequence, frame));
    }
    return ff_tree_replace(trees, stage->request, "views", views);
}
