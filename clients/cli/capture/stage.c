#include "clients/cli/capture/stage.h"

#include "clients/cli/remote/assets.h"

// With no scene of the script's, the model says which way is up.
static const cJSON *surroundings(ff_trees *trees, const ff_plan *plan, const cJSON *description) {
    return plan->script.scene
               ? plan->scene
               : ff_tree_set(trees, plan->scene, "/up", ff_json_member(description, "up"));
}

// The middle of the underside, once the model's entry has stood it up.
static ff_vec3 find_base(const cJSON *scene, const ff_model *model, const ff_box *bounds) {
    ff_node own = {.placement = {.rotation = {0, 0, 0, 1}}};
    ff_trees trees = {0};
    cJSON *turn = ff_tree_container(&trees, false);
    ff_tree_add(&trees, turn, "angles", ff_json_member(model->own_node, "angles"));
    ff_tree_add(&trees, turn, "rotation", ff_json_member(model->own_node, "rotation"));
    ff_affine stood = FF_IDENTITY;
    if (ff_read(&(ff_reader){&trees.arena, &(ff_error){0}}, &ff_node_type, turn, &own)) {
        stood = ff_affine_compose(FF_VEC3(0, 0, 0), own.placement.rotation, FF_VEC3(1, 1, 1));
    }
    ff_trees_free(&trees);
    int up = ff_is_z_up(scene) ? 2 : 1;
    ff_box turned = ff_box_transform(bounds, &stood);
    ff_vec3 base = ff_box_centre(&turned);
    base.at[up] = turned.min.at[up];
    ff_affine back = FF_IDENTITY;
    ff_affine_invert(&stood, &back);
    return ff_affine_point(&back, base);
}

// The offset is an instance's, which leaves the node's own placement to the script.
static bool fit(ff_trees *trees, const ff_plan *plan, const ff_model *model,
                const cJSON *description, cJSON *node, cJSON *source, ff_error *error) {
    ff_box bounds;
    ff_vec3 size = ff_asset_bounds(description, &bounds) ? ff_subtract(bounds.max, bounds.min)
                                                         : FF_VEC3(0, 0, 0);
    double unit = plan->script.fit / fmax(fmax(size.x, size.y), size.z);
    if (!isfinite(unit) || unit <= 0) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "it has no size, so it cannot be fitted");
    }
    ff_vec3 anchor = plan->script.stands
                         ? find_base(surroundings(trees, plan, description), model, &bounds)
                         : ff_box_centre(&bounds);
    const cJSON *offset = ff_tree_numbers(trees, ff_scale(anchor, -unit).at, 3);
    cJSON *instances = ff_tree_container(trees, true);
    ff_tree_add(trees, instances, NULL, ff_tree_wrap(trees, "/position", offset));
    ff_tree_add(trees, node, "instances", instances);
    ff_tree_add_number(trees, node, "unit", unit);
    ff_tree_add_number(trees, source, "unit", unit);
    ff_tree_add(trees, source, "offset", offset);
    return true;
}

const cJSON *ff_make_model_node(ff_trees *trees, const ff_plan *plan, const ff_model *model,
                                const cJSON *description, const cJSON *fields, const cJSON **source,
                                ff_error *error) {
    cJSON *node = ff_tree_container(trees, false);
    cJSON *facts = ff_tree_container(trees, false);
    ff_tree_add(trees, node, "asset", ff_json_member(description, "id"));
    ff_tree_add(trees, facts, "asset", ff_json_member(description, "id"));
    ff_tree_add(trees, facts, "node", model->own_node);
    if (plan->first_class) {
        ff_tree_add_number(trees, node, "class", ff_model_class(plan, model));
        ff_tree_add_number(trees, facts, "class", ff_model_class(plan, model));
    }
    if (plan->script.play && !ff_tree_get(fields, "/animation/name")) {
        ff_tree_add(trees, node, "animation", ff_tree_literal(trees, "{\"index\":0}"));
    }
    if (model->variant) {
        fields = ff_tree_set(trees, fields, "/variant", ff_tree_text(trees, model->variant));
    }
    *source = facts;
    const cJSON *made =
        !plan->script.fit || fit(trees, plan, model, description, node, facts, error)
            ? ff_tree_merge(trees, NULL, node, fields)
            : NULL;
    return ff_trees_check(trees, error) ? made : NULL;
}

bool ff_stage_model(const ff_plan *plan, const ff_model *model, const cJSON *description,
                    ff_model_stage *stage, ff_error *error) {
    ff_trees *trees = &stage->trees;
    const cJSON *fields = ff_model_node_fields(trees, plan, model);
    const cJSON *node = description ? ff_make_model_node(trees, plan, model, description, fields,
                                                         &stage->source, error)
                                    : NULL;
    stage->nodes = ff_tree_wrap(trees, "/" FF_MODEL_NODE, node);
    const cJSON *patch = ff_tree_wrap(trees, "/nodes", stage->nodes);
    const cJSON *nodes = ff_tree_get(plan->request, "/patch/nodes");
    nodes = node ? ff_tree_replace(trees, nodes, FF_MODEL_NODE, node) : nodes;
    const cJSON *scene = surroundings(trees, plan, description);
    stage->request = ff_tree_replace(trees, ff_tree_replace(trees, plan->request, "scene", scene),
                                     "patch", ff_tree_wrap(trees, "/nodes", nodes));
    // A lone model's name does not count, so that another in its place is seen in the same way.
    ff_chance chance = ff_chance_named((ff_chance){plan->script.seed},
                                       plan->script.models.count ? model->name : "");
    stage->sequence = (ff_sequence){
        &plan->script,   &plan->poses, ff_tree_merge(trees, &ff_scene_type, scene, patch),
        {.distance = 1}, chance,       fields};
    return ff_trees_check(trees, error) && (node || !description);
}

const cJSON *ff_stage_request(ff_trees *trees, const ff_plan *plan, const ff_model_stage *stage,
                              const ff_frame_setup *setups, size_t count, ff_error *error) {
    cJSON *views = ff_tree_container(trees, true);
    for (size_t i = 0; i < count; i++) {
        const cJSON *view = ff_make_view(trees, &stage->sequence, &setups[i], error);
        if (!view) {
            return NULL;
        }
        if (plan->script.rig.count && cJSON_IsObject(view)) {
            view = ff_tree_replace(trees, view, "outputs",
                                   ff_files_of(plan, setups[i].frame)->outputs);
        }
        ff_tree_add(trees, views, NULL, view);
    }
    const cJSON *request = ff_tree_replace(trees, stage->request, "views", views);
    return ff_trees_check(trees, error) ? request : NULL;
}
