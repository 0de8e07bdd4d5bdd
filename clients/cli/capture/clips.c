#include "clients/cli/capture/clips.h"

#include "clients/cli/capture/subject.h"

// Of a frame. Files hold times as floats, so a clip of whole frames may seem a little longer.
static const double ROUNDING = 1e-3;

double ff_clip_duration(const cJSON *description, const cJSON *animation) {
    const char *name = ff_tree_get_text(animation, "/name", NULL);
    double index = 0;
    FF_JSON_EACH(clip, ff_json_member(description, "animations")) {
        if (name ? strcmp(ff_tree_get_text(clip, "/name", ""), name) == 0
                 : index++ == ff_tree_get_number(animation, "/index", 0)) {
            return ff_tree_get_number(clip, "/duration", 0);
        }
    }
    return 0;
}

// A model that cannot be read gets one frame here, and is reported when its turn comes.
static bool measure(ff_remote *remote, ff_plan *plan, ff_model *model, ff_error *error) {
    ff_subject subject = {remote, plan, model};
    bool ok = (ff_subject_open(&subject, false, error) && ff_subject_upload(&subject, error)) ||
              ff_is_models_fault(error->code);
    const cJSON *animation =
        ff_json_member(ff_model_node_fields(&plan->trees, plan, model), "animation");
    double seconds = ff_clip_duration(subject.description, animation) -
                     ff_tree_get_number(animation, "/time", 0);
    ff_subject_close(&subject);
    model->clip_steps =
        (size_t)FF_CLAMP(ceil(seconds * plan->script.fps - ROUNDING), 1, FF_MOST_FRAMES + 1.0);
    return ok && ff_trees_check(&plan->trees, error);
}

bool ff_plays_whole_clips(const ff_script *script) {
    return script->play && !script->turntable && !script->path && !script->poses.file &&
           !script->random && !script->views.count && !script->trajectory.file;
}

bool ff_measure_clips(ff_remote *remote, ff_plan *plan, ff_error *error) {
    if (!ff_plays_whole_clips(&plan->script)) {
        return true;
    }
    for (size_t i = 0; i < plan->models.count; i++) {
        if (!measure(remote, plan, &plan->models.items[i], error)) {
            return false;
        }
    }
    return true;
}
