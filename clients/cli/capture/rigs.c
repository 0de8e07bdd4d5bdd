#include "clients/cli/capture/rigs.h"

#include "protocol/base/map.h"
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

bool ff_add_view_outputs(const ff_script *script, ff_trees *trees, ff_outputs *outputs,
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

// NULL for a query, to which no flow leads.
static const char *camera_name(const ff_script *script, size_t frame) {
    const cJSON *view = script->views.count ? script->views.items[frame] : NULL;
    return ff_json_member(view, "query") ? NULL : ff_tree_get_text(view, "/name", "");
}

size_t ff_add_flow_targets(const ff_plan *plan, const ff_model *model, ff_frame_setup *setups,
                           size_t count) {
    ff_map waiting = {0};
    bool has_room = true;
    for (size_t at = 0; has_room && at < count; at++) {
        const char *name = camera_name(&plan->script, setups[at].frame);
        has_room = !name || ff_map_put(&waiting, FF_KEY(name), &waiting);
    }
    for (size_t frame = setups->frame + count; waiting.count && frame < ff_frames_of(plan, model);
         frame++) {
        const char *name = camera_name(&plan->script, frame);
        if (name && ff_map_remove(&waiting, FF_KEY(name))) {
            setups[count++] = (ff_frame_setup){frame};
        }
    }
    ff_map_free(&waiting);
    return has_room ? count : 0;
}
