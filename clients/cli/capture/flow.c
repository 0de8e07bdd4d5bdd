#include "clients/cli/capture/flow.h"

#include "protocol/base/map.h"

// NULL if no flow leads to the frame, as to a query.
static const char *camera_name(const ff_plan *plan, size_t frame) {
    const ff_script *script = &plan->script;
    if (!ff_files_of(plan, frame)->names[FF_OUTPUT_FLOW]) {
        return NULL;
    }
    if (script->rig.count) {
        return ff_rig_camera_of(script, frame)->name;
    }
    const cJSON *view = script->views.count ? script->views.items[frame] : NULL;
    return ff_json_member(view, "query") ? NULL : ff_tree_get_text(view, "/name", "");
}

size_t ff_add_flow_targets(const ff_plan *plan, const ff_model *model, ff_frame_setup *setups,
                           size_t count) {
    ff_map waiting = {0};
    bool has_room = true;
    for (size_t at = 0; has_room && at < count; at++) {
        const char *name = camera_name(plan, setups[at].frame);
        has_room = !name || ff_map_put(&waiting, FF_KEY(name), &waiting);
    }
    for (size_t frame = setups->frame + count; waiting.count && frame < ff_frames_of(plan, model);
         frame++) {
        const char *name = camera_name(plan, frame);
        if (name && ff_map_remove(&waiting, FF_KEY(name))) {
            setups[count++] = (ff_frame_setup){frame};
        }
    }
    ff_map_free(&waiting);
    return has_room ? count : 0;
}
