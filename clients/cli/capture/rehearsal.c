#include "clients/cli/capture/rehearsal.h"

#include <stdio.h>
#include <stdlib.h>

#include "clients/cli/capture/products/products.h"
#include "clients/cli/capture/stage.h"
#include "protocol/document/request.h"

static const char stand_in[] =
    "{\"id\":\"0000000000000000000000000000000000000000000000000000000000000000\","
    "\"bounds\":[[0,0,0],[1,1,1]]}";

// From a place in the request to the place in the script that it came from.
static bool point_into_script(const ff_script *script, ff_error *error) {
    const bool is_listed = script->views.count > 0;
    const struct {
        const char *from, *to;
        bool applies;
    } moves[] = {{"/patch/nodes/" FF_MODEL_NODE, "/node", true},
                 {"/views/0/patch", "/randomize/scene", !is_listed},
                 {"/views/0/effects", "/randomize/effects", !is_listed},
                 {"/views/0/camera", script->randomize.camera ? "/randomize/camera" : "/camera",
                  !is_listed}};
    for (size_t i = 0; i < FF_COUNT(moves); i++) {
        size_t length = strlen(moves[i].from);
        if (moves[i].applies && strncmp(error->pointer, moves[i].from, length) == 0) {
            ff_error before = *error;
            snprintf(error->pointer, sizeof error->pointer, "%s%s", moves[i].to,
                     before.pointer + length);
        }
    }
    return false;
}

static bool check_material_nodes(const ff_sequence *sequence, ff_error *error) {
    ff_names names = sequence->script->randomize.materials.nodes;
    for (size_t i = 0; i < names.count; i++) {
        if (!ff_json_member(ff_json_member(sequence->scene, "nodes"), names.items[i])) {
            return ff_fail(error, FF_ERR_UNKNOWN_REFERENCE,
                           "\"materials\" names the node \"%s\", which the scene lacks",
                           names.items[i]) ||
                   ff_fail_within(error, "randomize");
        }
    }
    return true;
}

// An inset's pixels would pass for those of the one camera that the dataset describes.
static bool check_insets(const ff_script *script, ff_error *error) {
    bool has_camera = script->dataset == FF_DATASET_BOP || script->dataset == FF_DATASET_NERF;
    for (size_t i = 0; has_camera && i < script->views.count; i++) {
        if (cJSON_GetArraySize(ff_json_member(script->views.items[i], "insets")) > 0) {
            return ff_fail(error, FF_ERR_INVALID_VALUE,
                           "this dataset has one camera a frame, so a view cannot have insets") ||
                   ff_fail_within(error, "%zu", i) || ff_fail_within(error, "views");
        }
    }
    return true;
}

static bool check_request(const ff_plan *plan, const cJSON *json, ff_error *error) {
    ff_request *request = ff_request_parse(json, &(ff_sources){0}, error);
    ff_view *view = request ? ff_request_view(request, 0, error) : NULL;
    const ff_dataset *dataset = ff_dataset_of(plan);
    bool ok = view ? !dataset->check || dataset->check(plan, &view->camera, error) ||
                         ff_fail_within(error, "dataset")
                   : point_into_script(&plan->script, error);
    free(view);
    ff_request_release(&request);
    return ok;
}

bool ff_rehearse(const ff_plan *plan, ff_error *error) {
    const ff_script *script = &plan->script;
    if (script->fit &&
        (ff_json_member(script->node, "unit") || ff_json_member(script->node, "instances"))) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "\"fit\" sets the node's \"unit\" and \"instances\" itself") ||
               ff_fail_within(error, "node");
    }
    ff_model_stage stage = {0};
    const cJSON *description =
        ff_script_has_models(script) ? ff_tree_literal(&stage.trees, stand_in) : NULL;
    bool ok = ff_stage_model(plan, plan->models.items, description, &stage, error) &&
              check_material_nodes(&stage.sequence, error);
    const cJSON *request =
        ok ? ff_stage_request(&stage.trees, &stage, 0, FF_MAX(script->views.count, 1)) : NULL;
    ok = ok && ff_trees_check(&stage.trees, error) && check_request(plan, request, error) &&
         check_insets(script, error);
    ff_trees_free(&stage.trees);
    return ok;
}
