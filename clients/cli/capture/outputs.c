#include "clients/cli/capture/outputs.h"

#include "clients/cli/capture/products/products.h"
#include "protocol/codec/format.h"

static bool add_outputs(const cJSON *json, ff_trees *trees, ff_outputs *outputs, ff_error *error) {
    ff_outputs own = {0};
    if (!ff_read(&(ff_reader){&trees->arena, error}, &ff_outputs_type, json, &own)) {
        return false;
    }
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        ff_output_desc *known = &outputs->each[output];
        if (!own.each[output].given) {
            continue;
        }
        if (known->given && known->encoding.format != own.each[output].encoding.format) {
            const char *name = ff_output_describe(output).name;
            ff_error_set(error, FF_ERR_INVALID_VALUE,
                         "a capture writes an output in one format, and \"%s\" is %s already", name,
                         ff_format_describe(known->encoding.format).name);
            return ff_fail_within(error, "%s", name);
        }
        *known = own.each[output];
    }
    return true;
}

// Each output has one format in all listed views.
static bool add_view_outputs(const ff_script *script, ff_trees *trees, ff_outputs *outputs,
                             ff_error *error) {
    size_t own_count = 0;
    for (size_t at = 0; at < script->views.count; at++) {
        own_count += ff_json_member(script->views.items[at], "outputs") != NULL;
    }
    if (own_count > 0 && own_count == script->views.count) {
        *outputs = (ff_outputs){0};
    }
    for (size_t at = 0; own_count > 0 && at < script->views.count; at++) {
        const cJSON *own = ff_json_member(script->views.items[at], "outputs");
        bool sound = !own || (script->dataset || script->animation.enabled
                                  ? ff_fail(error, FF_ERR_INVALID_VALUE,
                                            "all frames of a dataset or an animation have the "
                                            "script's \"outputs\"")
                                  : add_outputs(own, trees, outputs, error));
        if (!sound) {
            ff_error_prefix(error, "outputs");
            ff_error_prefix(error, "%zu", at);
            return ff_fail_within(error, "views");
        }
    }
    return true;
}

static const char *choose_name(ff_plan *plan, size_t kind) {
    const ff_file_names *files = &plan->script.files;
    const ff_dataset *dataset = ff_dataset_of(plan);
    if (files->each[kind] || files->all) {
        return files->each[kind] ? files->each[kind] : files->all;
    }
    const ff_script *script = &plan->script;
    const ff_file_layout *layout =
        script->validation && dataset->split_names.color ? &dataset->split_names : &dataset->names;
    bool has_folders = dataset->has_folder_per_model;
    const char *name = ff_tree_printf(
        &plan->trees, "%s%s%s", has_folders && script->models.count ? "{model}/" : "",
        has_folders && ff_script_has_variants(script) ? "{variant}/" : "",
        kind == FF_OUTPUT_COLOR ? layout->color : layout->others);
    return ff_tree_check_text(&plan->trees, ff_layout_pattern(plan, &plan->trees.arena, name));
}

// The written outputs, over those that the camera has without being asked.
static const cJSON *complete_outputs(ff_plan *plan, const cJSON *written, bool is_lidar,
                                     bool is_animated) {
    ff_trees *trees = &plan->trees;
    if (written && !cJSON_IsObject(written)) {
        return written; // for the reader to refuse
    }
    const char *defaults = plan->script.dataset     ? ff_dataset_of(plan)->outputs
                           : written || is_animated ? "{}"
                           : is_lidar               ? "{\"distance\":\"npy\"}"
                                                    : ff_dataset_of(plan)->outputs;
    const cJSON *outputs = ff_tree_literal(trees, defaults);
    FF_JSON_EACH(own, written) {
        outputs = cJSON_IsNull(own) ? outputs : ff_tree_replace(trees, outputs, own->string, own);
    }
    return outputs;
}

static bool refuse_video(const ff_outputs *outputs, ff_error *error) {
    return !ff_format_is_video(outputs->each[FF_OUTPUT_COLOR].encoding.format) ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "\"outputs\" are each frame's files; for a video, write "
                   "\"animation\": {\"file\": \"{model}.mp4\"}");
}

static void name_files(ff_plan *plan, const ff_outputs *read, ff_camera_files *files) {
    const ff_script *script = &plan->script;
    bool writes_depth = ff_dataset_of(plan)->write_depth && read->each[FF_OUTPUT_DEPTH].given;
    files->raw = (writes_depth ? FF_BIT(FF_OUTPUT_DEPTH) : 0) |
                 (files->is_animated ? FF_BIT(FF_OUTPUT_COLOR) : 0);
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        files->encodings[output] = read->each[output].encoding;
        files->names[output] = read->each[output].given ? choose_name(plan, output) : NULL;
        if (files->raw & FF_BIT(output)) {
            files->outputs =
                ff_tree_replace(&plan->trees, files->outputs, ff_output_describe(output).name,
                                ff_tree_text(&plan->trees, "raw"));
        }
    }
    bool has_metadata = script->metadata || script->files.each[FF_FILE_METADATA];
    files->names[FF_FILE_METADATA] = has_metadata ? choose_name(plan, FF_FILE_METADATA) : NULL;
}

static bool within_rig(size_t camera, const char *key, ff_error *error) {
    return ff_fail_within(error, "%s", key) || ff_fail_within(error, "%zu", camera) ||
           ff_fail_within(error, "rig");
}

static bool choose_for_camera(ff_plan *plan, size_t camera, ff_error *error) {
    const ff_script *script = &plan->script;
    const ff_rig_camera *own = ff_rig_camera_of(script, camera);
    ff_camera_files *files = &plan->files[camera];
    bool is_lidar = ff_json_member(ff_camera_fields(&plan->trees, script, own), "elevations");
    if (own && is_lidar && script->dataset) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "a dataset has no place for the lidar \"%.120s\"; capture it with a second "
                       "script, whose frames are the same if its seed is",
                       own->name) ||
               within_rig(camera, "camera", error);
    }
    bool has_outputs = own && own->outputs;
    const cJSON *written = has_outputs ? own->outputs : script->outputs;
    files->has_color = !own || !is_lidar;
    files->is_animated = script->animation.enabled && files->has_color;
    files->outputs = complete_outputs(plan, written, is_lidar, files->is_animated);
    ff_outputs read = {0};
    bool is_read =
        ff_trees_check(&plan->trees, error) &&
        ff_read(&(ff_reader){&plan->trees.arena, error}, &ff_outputs_type, files->outputs, &read);
    if (is_read && !add_view_outputs(script, &plan->trees, &read, error)) {
        return false;
    }
    if (!is_read || !refuse_video(&read, error)) {
        return has_outputs ? within_rig(camera, "outputs", error)
                           : ff_fail_within(error, "outputs");
    }
    name_files(plan, &read, files);
    return true;
}

bool ff_choose_outputs(ff_plan *plan, ff_error *error) {
    const ff_script *script = &plan->script;
    plan->files = FF_NEW(&plan->trees.arena, ff_camera_files, ff_camera_count(script));
    if (!plan->files) {
        return ff_fail_memory(error);
    }
    bool has_color = false;
    for (size_t camera = 0; camera < ff_camera_count(script); camera++) {
        if (!choose_for_camera(plan, camera, error)) {
            return false;
        }
        has_color |= plan->files[camera].has_color;
    }
    const char *key = script->animation.enabled ? "animation" : "sheet";
    return has_color || (!script->animation.enabled && !script->sheet.value) ||
           ff_fail(error, FF_ERR_INVALID_VALUE, "\"%s\" needs colour, but the rig has only lidars",
                   key) ||
           ff_fail_within(error, "%s", key);
}
