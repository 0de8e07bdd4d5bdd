// Renders a shard's frames, model by model and in batches, so that memory does not grow with them.
#include <stdio.h>

#include "clients/cli/capture/capture.h"
#include "clients/cli/capture/framing.h"
#include "clients/cli/capture/plan/earlier.h"
#include "clients/cli/capture/products/products.h"
#include "clients/cli/capture/progress.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/options/exit_status.h"
#include "clients/cli/remote/assets.h"

// Long enough that the pause between two does not count.
enum { BATCH_FRAMES = 512 };

typedef struct {
    ff_remote *remote;
    const ff_capture_desc *desc;
    const ff_plan *plan;
    ff_progress progress;
    bool has_earlier; // another capture is still to be removed from the folder
} capture;

// It waits for the first thing to write, so that a capture that cannot start costs nothing.
static bool clear_folder(capture *c, ff_error *error) {
    c->has_earlier = c->has_earlier && !ff_remove_earlier_captures(c->plan, error);
    return !c->has_earlier;
}

// One model's part of the shard.
typedef struct {
    capture *capture;
    const ff_model *model;
    size_t next, end; // of its frames
    size_t batch_end;
    ff_bundle bundle;
    ff_asset_id id; // empty until it is known
    cJSON *description;
    bool is_staged;
    ff_model_stage stage;
    ff_warnings warnings; // from reading and uploading it
} turn;

// The model is read at once, for its id, but is sent only if some frame needs it.
static bool open_model(turn *t, ff_error *error) {
    const char *path = t->model->path;
    if (path && ff_is_asset_id(path)) {
        memcpy(t->id, path, sizeof t->id);
    } else if (path) {
        ff_bundle_desc desc = {.root = ff_remote_root(t->capture->remote),
                               .found_in = t->model->found_in};
        ff_warnings_collect(&t->warnings, path);
        bool opened = ff_bundle_open(path, &desc, &t->bundle, error);
        ff_warnings_collect(NULL, NULL);
        if (!opened) {
            return false;
        }
        if (t->capture->desc->resume) {
            ff_bundle_id(&t->bundle, t->id);
        }
    }
    return true;
}

static bool stage_model(turn *t, ff_error *error) {
    const ff_plan *plan = t->capture->plan;
    ff_remote *remote = t->capture->remote;
    const char *path = t->model->path;
    if (path) {
        ff_warnings_collect(&t->warnings, path);
        t->description = t->bundle.name ? ff_upload_bundle(remote, &t->bundle, path, error)
                                        : ff_upload(remote, path, NULL, error);
        ff_warnings_collect(NULL, NULL);
        ff_bundle_close(&t->bundle);
        if (!t->description) {
            return false;
        }
    }
    t->is_staged = true;
    return ff_stage_model(plan, t->model, t->description, &t->stage, error) &&
           ff_find_framing(remote, t->description, &t->stage, error);
}

static bool is_done(const turn *t, size_t frame) {
    cJSON *record =
        t->capture->desc->resume ? ff_ledger_read(t->capture->plan, t->model, frame) : NULL;
    bool done = record && strcmp(ff_tree_get_text(record, "/source/asset", ""), t->id) == 0;
    cJSON_Delete(record);
    return done;
}

static bool keep_frame(void *context, const ff_received_frame *frame, ff_error *error) {
    turn *t = context;
    if (t->next == t->batch_end) {
        return true; // it was only there for the flow of the one before
    }
    ff_show_frame_warnings(frame, t->model->name);
    ff_origin origin = {t->model, t->stage.source, &t->warnings};
    if (!clear_folder(t->capture, error) ||
        !ff_write_frame(t->capture->plan, &origin, t->next, frame, error)) {
        return false;
    }
    t->next++;
    t->capture->progress.rendered++;
    ff_progress_show(&t->capture->progress);
    return true;
}

static bool print_views(turn *t, ff_trees *trees, const cJSON *request, ff_error *error) {
    const ff_plan *plan = t->capture->plan;
    for (const cJSON *view = ff_json_member(request, "views")->child; t->next < t->batch_end;
         view = view->next) {
        const char *name = ff_frame_name(&plan->script, &plan->poses, t->next);
        cJSON *line = ff_tree_container(trees, false);
        ff_tree_add(trees, line, "model", ff_tree_text(trees, t->model->name));
        ff_tree_add_number(trees, line, "frame", (double)t->next++);
        ff_tree_add(trees, line, "name", name ? ff_tree_text(trees, name) : NULL);
        ff_tree_add(trees, line, "view", view);
        const char *text = ff_tree_format(trees, line);
        if (!ff_trees_check(trees, error)) {
            return false;
        }
        puts(text);
    }
    return !ferror(stdout) || ff_fail_file(error, "write", "standard output");
}

static bool render_batch(turn *t, ff_error *error) {
    const ff_plan *plan = t->capture->plan;
    size_t first = t->next;
    bool needs_next = plan->names[FF_OUTPUT_FLOW] && t->batch_end < plan->frame_count;
    ff_trees trees = {0};
    const cJSON *request =
        ff_stage_request(&trees, &t->stage, first, t->batch_end - first + needs_next);
    bool ok = ff_trees_check(&trees, error) &&
              (t->capture->desc->dry_run
                   ? print_views(t, &trees, request, error)
                   : ff_render_frames(t->capture->remote, request, keep_frame, t, error));
    size_t view;
    int length = 0;
    // The daemon counts views from the start of its request.
    if (!ok && sscanf(error->pointer, "/views/%zu%n", &view, &length) == 1) {
        ff_error inner = *error;
        ff_error_set(error, inner.code, "frame %zu: %s", t->next + view, inner.detail);
        snprintf(error->pointer, sizeof error->pointer, "%s", inner.pointer + length);
    } else if (!ok && t->next > first &&
               strncmp(error->pointer, "/outputs/", strlen("/outputs/")) == 0) {
        ff_error inner = *error;
        ff_error_set(error, inner.code, "frame %zu: %s", t->next, inner.detail);
        memcpy(error->pointer, inner.pointer, sizeof error->pointer);
    }
    ff_trees_free(&trees);
    return ok;
}

static bool render_model(turn *t, ff_error *error) {
    bool ok = open_model(t, error);
    while (ok && t->next < t->end) {
        if (is_done(t, t->next)) {
            t->next++;
            t->capture->progress.kept++;
            ff_progress_show(&t->capture->progress);
        } else {
            size_t limit = FF_MIN(t->end, t->next + BATCH_FRAMES);
            for (t->batch_end = t->next + 1; t->batch_end < limit && !is_done(t, t->batch_end);) {
                t->batch_end++;
            }
            ok = (t->is_staged || stage_model(t, error)) && render_batch(t, error);
        }
        ok = ok && ff_check_interrupt(error);
    }
    return ok;
}

// Else a private daemon's store would come to hold a copy of every model.
static void forget_asset(const turn *t) {
    const ff_plan *plan = t->capture->plan;
    const char *id = ff_tree_get_text(t->description, "/id", NULL);
    if (!id || plan->models.count == 1 || !ff_remote_is_private(t->capture->remote) ||
        strstr(plan->text, id)) {
        return;
    }
    char path[sizeof "/v1/assets/" + FF_ASSET_ID_LENGTH];
    snprintf(path, sizeof path, "/v1/assets/%s", id);
    ff_answer answer;
    ff_remote_attempt(t->capture->remote, &(ff_call){"DELETE", path}, &answer, &(ff_error){0});
    ff_buffer_free(&answer.body);
}

// As against a fault of the server, the network or our own disk, which would stop the next too.
static bool is_models_fault(ff_code code) {
    return ff_exit_status_of(code) == FF_EXIT_INPUT || code == FF_ERR_RENDERER_CRASHED ||
           code == FF_ERR_DEADLINE;
}

static bool give_up_on_model(turn *t, ff_error *error) {
    capture *c = t->capture;
    if (c->plan->models.count + c->plan->unreadable.count == 1 || !is_models_fault(error->code)) {
        return false;
    }
    if (!strstr(error->detail, t->model->path)) {
        ff_fail_about(error, t->model->path);
    }
    ff_say("error", "%s", error->detail);
    c->progress.lost += t->end - t->next;
    ff_error reason = *error;
    return c->desc->dry_run ||
           (clear_folder(c, error) &&
            ff_ledger_note_failure(c->plan, t->model, FF_MIN(t->next, t->end - 1), reason.detail,
                                   t->warnings.list, error));
}

static bool take_turn(capture *c, const ff_model *model, size_t first, size_t end, size_t *failures,
                      ff_error *error) {
    turn t = {c, model, first, end};
    bool rendered = render_model(&t, error);
    *failures += !rendered;
    bool ok = rendered ? c->desc->dry_run ||
                             (clear_folder(c, error) && ff_finish_model(c->plan, model, error))
                       : give_up_on_model(&t, error);
    if (ok) {
        forget_asset(&t);
    }
    ff_trees_free(&t.stage.trees);
    ff_trees_free(&t.warnings.trees);
    cJSON_Delete(t.description);
    ff_bundle_close(&t.bundle);
    return ok;
}

// Shards are runs of frames, so that each needs few of the models.
static size_t shard_start(const ff_plan *plan, size_t shard, size_t count) {
    size_t total = plan->models.count * plan->frame_count;
    return total / count * shard + FF_MIN(shard, total % count);
}

static bool render_shard(capture *c, size_t *failures, ff_error *error) {
    const ff_plan *plan = c->plan;
    size_t at = shard_start(plan, c->desc->shard, c->desc->shard_count);
    size_t end = shard_start(plan, c->desc->shard + 1, c->desc->shard_count);
    c->progress = ff_progress_start(end - at);
    while (at < end) {
        size_t first = at % plan->frame_count;
        size_t count = FF_MIN(plan->frame_count - first, end - at);
        if (!take_turn(c, &plan->models.items[at / plan->frame_count], first, first + count,
                       failures, error)) {
            return false;
        }
        at += count;
    }
    return true;
}

static bool write_shard(capture *c, size_t *failures, ff_error *error) {
    const ff_plan *plan = c->plan;
    if (!ff_check_earlier_captures(plan, c->desc->overwrite, &c->has_earlier, error)) {
        return false;
    }
    ff_remove_tree(plan->drafts);
    bool finished = false;
    bool ok = ff_make_parents(plan->drafts, error) && render_shard(c, failures, error) &&
              clear_folder(c, error) && ff_finish_capture(plan, &finished, error);
    ff_remove_tree(plan->drafts);
    if (ok) {
        ff_progress_sum_up(&c->progress, plan->folder);
    }
    if (ok && !finished) {
        ff_note("other shards' frames are still to come; the last to end writes the indexes");
    } else if (!ok && c->progress.rendered) {
        ff_note("stopped early; --resume goes on from here%s",
                ff_exit_status_of(error->code) == FF_EXIT_INPUT
                    ? ", and --overwrite starts again with a changed script"
                    : "");
    }
    return ok;
}

bool ff_capture_run(ff_remote *remote, const ff_capture_desc *desc, const ff_plan *plan,
                    ff_error *error) {
    capture c = {remote, desc, plan};
    size_t failures = plan->unreadable.count;
    for (size_t i = 0; i < plan->unreadable.count; i++) {
        ff_say("error", FF_UNREADABLE_MODEL, plan->unreadable.items[i].path);
    }
    return (desc->dry_run ? render_shard(&c, &failures, error)
                          : write_shard(&c, &failures, error)) &&
           (!failures ||
            ff_fail(error, FF_ERR_PARTIAL, "%zu of the %zu models could not be captured", failures,
                    plan->models.count + plan->unreadable.count));
}
