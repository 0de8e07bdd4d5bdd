#include "clients/cli/capture/subject.h"

#include <stdio.h>

#include "clients/cli/capture/clearance.h"
#include "clients/cli/capture/framing.h"
#include "clients/cli/manual/exit_status.h"
#include "clients/cli/remote/assets.h"

bool ff_subject_open(ff_subject *subject, bool needs_id, ff_error *error) {
    const char *path = subject->model->path;
    if (path && ff_is_asset_id(path)) {
        memcpy(subject->id, path, sizeof subject->id);
    } else if (path) {
        ff_bundle_desc desc = {.root = ff_remote_root(subject->remote),
                               .found_in = subject->model->found_in};
        ff_warnings_collect(&subject->warnings, path);
        bool opened = ff_bundle_open(path, &desc, &subject->bundle, error);
        ff_warnings_collect(NULL, NULL);
        if (!opened) {
            return false;
        }
        if (needs_id) {
            ff_bundle_id(&subject->bundle, subject->id);
        }
    }
    return true;
}

bool ff_subject_upload(ff_subject *subject, ff_error *error) {
    const char *path = subject->model->path;
    ff_warnings_collect(&subject->warnings, path);
    subject->description = subject->bundle.name
                               ? ff_upload_bundle(subject->remote, &subject->bundle, path, error)
                               : ff_upload(subject->remote, path, NULL, error);
    ff_warnings_collect(NULL, NULL);
    ff_bundle_close(&subject->bundle);
    return subject->description != NULL;
}

// Automatic framing fits the area, not the table or the room around it.
static bool stage_piles(ff_subject *subject, ff_error *error) {
    ff_model_stage *stage = &subject->stage;
    subject->piles = ff_piles_create(subject->remote, subject->plan, error);
    if (subject->piles && !ff_tree_get(stage->request, "/camera/subject")) {
        stage->request = ff_tree_set(&stage->trees, stage->request, "/camera/subject",
                                     ff_piles_subject(subject->piles, &stage->trees));
    }
    return subject->piles && ff_trees_check(&stage->trees, error);
}

bool ff_subject_stage(ff_subject *subject, ff_error *error) {
    subject->is_staged =
        subject->is_staged ||
        ((!subject->model->path || ff_subject_upload(subject, error)) &&
         ff_stage_model(subject->plan, subject->model, subject->description, &subject->stage,
                        error) &&
         (!subject->plan->script.clutter || stage_piles(subject, error)) &&
         ff_find_framing(subject->remote, subject->description, &subject->stage, error));
    return subject->is_staged;
}

const cJSON *ff_subject_frames(ff_subject *subject, ff_trees *trees, ff_frame_setup *setups,
                               size_t count, ff_error *error) {
    bool ok = ff_subject_stage(subject, error) &&
              (!subject->piles || ff_piles_arrange(subject->piles, trees, setups, count, error)) &&
              ff_keep_clear(subject->remote, &subject->stage, setups, count, error);
    return ok ? ff_stage_request(trees, subject->plan, &subject->stage, setups, count, error)
              : NULL;
}

void ff_subject_forget(const ff_subject *subject) {
    const char *id = ff_tree_get_text(subject->description, "/id", NULL);
    if (!id || !ff_remote_is_private(subject->remote) || strstr(subject->plan->text, id)) {
        return;
    }
    char path[sizeof "/v1/assets/" + FF_ASSET_ID_LENGTH];
    snprintf(path, sizeof path, "/v1/assets/%s", id);
    ff_answer answer;
    ff_remote_attempt(subject->remote, &(ff_call){"DELETE", path}, &answer, &(ff_error){0});
    ff_buffer_free(&answer.body);
}

void ff_subject_close(ff_subject *subject) {
    ff_piles_destroy(&subject->piles);
    ff_trees_free(&subject->stage.trees);
    ff_trees_free(&subject->warnings.trees);
    cJSON_Delete(subject->description);
    ff_bundle_close(&subject->bundle);
    *subject = (ff_subject){0};
}

bool ff_is_models_fault(ff_code code) {
    return ff_exit_status_of(code) == FF_EXIT_INPUT || code == FF_ERR_RENDERER_CRASHED ||
           code == FF_ERR_DEADLINE;
}
