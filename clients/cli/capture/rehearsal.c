#include "clients/cli/capture/rehearsal.h"

#include <stdio.h>
#include <stdlib.h>

#include "clients/cli/capture/products/products.h"
#include "clients/cli/capture/script/labels.h"
#include "clients/cli/capture/stage.h"
#include "protocol/document/request.h"

static const char stand_in[] =
    "{\"id\":\"0000000000000000000000000000000000000000000000000000000000000000\","
    "\"bounds\":[[0,0,0],[1,1,1]]}";

// From a place in the request to the place in the script that it came from.
static bool point_into_script(const ff_script *script, const char *node_place, ff_error *error) {
    const bool is_listed = script->views.count > 0;
    const struct {
        const char *from, *to;
        bool applies;
    } moves[] = {{"/patch/nodes/" FF_MODEL_NODE, node_place, true},
                 {"/views/0/patch/nodes/" FF_CLUTTER_NAME "-000", node_place, script->clutter},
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
        bool is_clutter = sequence->script->clutter && strcmp(names.items[i], FF_CLUTTER_NAME) == 0;
        if (!is_clutter &&
            !ff_json_member(ff_json_member(sequence->scene, "nodes"), names.items[i])) {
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

static bool blame_script(const ff_script *script, size_t camera, const char *node_place,
                         ff_error *error) {
    const ff_rig_camera *own = ff_rig_camera_of(script, camera);
    size_t step;
    int length = 0;
    bool in_view = sscanf(error->pointer, "/views/%zu%n", &step, &length) == 1;
    if (own && in_view &&
        ff_point_into_rig(&script->rig, own, script->camera, error->pointer + length, error)) {
        return false;
    }
    if (own && (in_view || strncmp(error->pointer, "/camera", strlen("/camera")) == 0)) {
        ff_fail_in_frame(script, ff_frame_at(script, in_view ? step : 0, camera), error);
    }
    return point_into_script(script, node_place, error);
}

// `lens` is the type of the camera before this one, and becomes its own.
static bool check_dataset(const ff_plan *plan, size_t number, const ff_camera *camera,
                          ff_lens_type *lens, ff_error *error) {
    const ff_dataset *dataset = ff_dataset_of(plan);
    bool ok = !dataset->check || (dataset->check(&plan->files[number], camera, error) &&
                                  (number == 0 || camera->type == *lens ||
                                   ff_fail(error, FF_ERR_INVALID_VALUE, FF_MIXED_LENSES)));
    *lens = camera->type;
    return ok || (plan->script.rig.count
                      ? ff_fail_within(error, "%zu", number) || ff_fail_within(error, "rig")
                      : ff_fail_within(error, "dataset"));
}

// Each camera has a request of its own, whose views are the steps.
static bool check_requests(const ff_plan *plan, const ff_model_stage *stage, const cJSON *pile,
                           const char *node_place, ff_error *error) {
    const ff_script *script = &plan->script;
    size_t count = FF_MAX(script->views.count, 1);
    ff_lens_type lens = FF_LENS_COUNT;
    bool ok = true;
    for (size_t camera = 0; ok && camera < ff_camera_count(script); camera++) {
        ff_trees trees = {0};
        ff_frame_setup *setups = FF_NEW(&trees.arena, ff_frame_setup, count);
        for (size_t step = 0; setups && step < count; step++) {
            setups[step] = (ff_frame_setup){ff_frame_at(script, step, camera), step ? NULL : pile};
        }
        const cJSON *json = setups || ff_fail_memory(error)
                                ? ff_stage_request(&trees, plan, stage, setups, count, error)
                                : NULL;
        ff_request *request = json ? ff_request_parse(json, &(ff_sources){0}, error) : NULL;
        ff_view *view = request ? ff_request_view(request, 0, error) : NULL;
        ok = view ? check_dataset(plan, camera, &view->camera, &lens, error)
                  : blame_script(script, camera, node_place, error);
        free(view);
        ff_request_release(&request);
        ff_trees_free(&trees);
    }
    return ok;
}

static bool check_fields(const ff_script *script, const cJSON *node, const char *node_place,
                         ff_error *error) {
    const char *fault = NULL;
    if (script->fit && (ff_json_member(node, "unit") || ff_json_member(node, "instances"))) {
        fault = "\"fit\" sets the node's \"unit\" and \"instances\" itself";
    } else if (script->clutter &&
               (ff_parent_name(node) || ff_json_member(node, "matrix") ||
                ff_json_member(node, "instances") || ff_json_member(node, "space"))) {
        fault = "a dropped object cannot have \"parent\", \"matrix\", \"instances\" or \"space\"";
    }
    if (fault) {
        ff_error_set(error, FF_ERR_INVALID_VALUE, "%s", fault);
        snprintf(error->pointer, sizeof error->pointer, "%s", node_place);
    }
    return !fault;
}

// `own_node` is that of an entry of the models, or NULL.
static bool rehearse_node(const ff_plan *plan, const cJSON *own_node, const char *node_place,
                          ff_error *error) {
    const ff_script *script = &plan->script;
    ff_model model = *plan->models.items;
    model.own_node = own_node;
    ff_model_stage stage = {0};
    ff_trees *trees = &stage.trees;
    const cJSON *description = ff_tree_literal(trees, stand_in);
    bool ok = check_fields(script, own_node ? own_node : script->node, node_place, error) &&
              ff_stage_model(plan, &model, ff_script_has_models(script) ? description : NULL,
                             &stage, error) &&
              check_material_nodes(&stage.sequence, error);
    cJSON *pile = NULL;
    if (ok && script->clutter) {
        pile = ff_tree_container(trees, false);
        ff_tree_add(trees, pile, ff_clutter_node_name(trees, 0),
                    ff_make_model_node(trees, plan, &model, description, stage.sequence.node,
                                       &stage.source, error));
    }
    ok =
        ok && ff_trees_check(trees, error) && check_requests(plan, &stage, pile, node_place, error);
    ff_trees_free(trees);
    return ok;
}

bool ff_rehearse(const ff_plan *plan, ff_error *error) {
    const ff_script *script = &plan->script;
    ff_model_entries entries = ff_script_entries(script);
    bool ok = rehearse_node(plan, NULL, "/node", error);
    for (size_t i = 0; ok && i < entries.count; i++) {
        char place[FF_POINTER_SIZE];
        snprintf(place, sizeof place, "%s/models/%zu/node", script->clutter ? "/clutter" : "", i);
        ok = !entries.items[i].node || rehearse_node(plan, entries.items[i].node, place, error);
    }
    return ok && check_insets(script, error);
}
