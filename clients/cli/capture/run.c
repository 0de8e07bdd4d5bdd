// Renders a shard's frames, model by model and in batches, so that memory does not grow with them.
#include <stdio.h>

#include "clients/cli/capture/capture.h"
#include "clients/cli/capture/flow.h"
#include "clients/cli/capture/plan/earlier.h"
#include "clients/cli/capture/products/products.h"
#include "clients/cli/capture/progress.h"
#include "clients/cli/capture/subject.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/manual/exit_status.h"

// Long enough that the pause between two does not count, but not so long that piles delay the
// first.
enum { BATCH_FRAMES = 512, BATCH_PILES = 32 };

typedef struct {
    ff_remote *remote;
    const ff_capture_desc *desc;
    const ff_plan *plan;
    ff_progress progress;
    bool has_earlier;   // another capture is still to be removed from the folder
    ff_subject subject; // the last that was needed
} capture;

// It waits for the first thing to write, so that a capture that cannot start costs nothing.
static bool clear_folder(capture *c, ff_error *error) {
    c->has_earlier = c->has_earlier && !ff_remove_earlier_captures(c->plan, error);
    return !c->has_earlier;
}

// The model is read at once, for its id, but is sent only if some frame needs it.
static bool turn_to_model(capture *c, const ff_model *model, ff_error *error) {
    const ff_model *last = c->subject.model;
    if (last == model) {
        return true;
    }
    if (last && last->path != model->path) {
        ff_subject_forget(&c->subject);
    }
    ff_subject_close(&c->subject);
    c->subject = (ff_subject){c->remote, c->plan, model};
    return ff_subject_open(&c->subject, c->desc->resume, error);
}

static ff_origin origin_of(const ff_subject *subject, const ff_frame_setup *setup) {
    return (ff_origin){subject->model, subject->stage.source, &subject->warnings,
                       setup->pile ? setup->pile : subject->stage.nodes};
}

typedef struct {
    const ff_subject *subject;
    const ff_retake *retake;
    const ff_frame_setup *setups;
} retaking;

static bool pass_retake_on(void *context, const ff_received_frame *frame, ff_error *error) {
    const retaking *self = context;
    ff_origin origin = origin_of(self->subject, &self->setups[frame->view]);
    return self->retake->sink(self->retake->context, &origin, frame, error);
}

static const cJSON *change_request(ff_trees *trees, const cJSON *request, const cJSON *changes) {
    cJSON *views = ff_tree_container(trees, true);
    FF_JSON_EACH(view, ff_json_member(request, "views")) {
        ff_tree_add(trees, views, NULL, ff_tree_replace(trees, view, "outputs", NULL));
    }
    request = ff_tree_replace(trees, request, "views", views);
    FF_JSON_EACH(change, changes) {
        request = ff_tree_replace(trees, request, change->string, change);
    }
    return request;
}

static bool retake_frames(void *context, const ff_retake *retake, ff_error *error) {
    capture *c = context;
    ff_trees trees = {0};
    ff_frame_setup *setups = FF_NEW(&trees.arena, ff_frame_setup, retake->count);
    for (size_t i = 0; setups && i < retake->count; i++) {
        setups[i].frame = retake->frames[i];
    }
    bool ok = (setups || ff_fail_memory(error)) && turn_to_model(c, retake->model, error);
    const cJSON *request =
        ok ? ff_subject_frames(&c->subject, &trees, setups, retake->count, error) : NULL;
    request = request ? change_request(&trees, request, retake->changes) : NULL;
    ok = ok && ff_trees_check(&trees, error) && request &&
         ff_render_frames(c->remote, request, pass_retake_on,
                          &(retaking){&c->subject, retake, setups}, error);
    ff_trees_free(&trees);
    return ok;
}

// One model's part of the shard.
typedef struct {
    capture *capture;
    const ff_model *model;
    size_t next, end; // of its frames
    size_t batch_end;
    const ff_frame_setup *setups; // of the batch
} turn;

static bool is_done(const turn *t, size_t frame) {
    cJSON *record =
        t->capture->desc->resume ? ff_ledger_read(t->capture->plan, t->model, frame) : NULL;
    const cJSON *node = ff_tree_get(record, "/source/node");
    bool done =
        record &&
        strcmp(ff_tree_get_text(record, "/source/asset", ""), t->capture->subject.id) == 0 &&
        (node ? cJSON_Compare(node, t->model->own_node, true) : !t->model->own_node);
    cJSON_Delete(record);
    return done;
}

static bool keep_frame(void *context, const ff_received_frame *frame, ff_error *error) {
    turn *t = context;
    if (t->next == t->batch_end) {
        return true; // it was only there for the flow of the one before
    }
    ff_show_frame_warnings(frame, t->model->name);
    ff_origin origin = origin_of(&t->capture->subject, &t->setups[frame->view]);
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
        const ff_rig_camera *own = ff_rig_camera_of(&plan->script, t->next);
        size_t step = ff_step_of(&plan->script, t->next++);
        const char *name = ff_step_name(&plan->script, &plan->poses, step);
        cJSON *line = ff_tree_container(trees, false);
        ff_tree_add(trees, line, "model", ff_tree_text(trees, t->model->name));
        ff_tree_add(trees, line, "variant",
                    t->model->variant ? ff_tree_text(trees, t->model->variant) : NULL);
        ff_tree_add_number(trees, line, "frame", (double)step);
        ff_tree_add(trees, line, "camera", own ? ff_tree_text(trees, own->name) : NULL);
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

// The daemon counts views from the start of its request, which is at the next frame to be kept.
static void name_frame(const turn *t, size_t first, size_t count, ff_error *error) {
    const ff_script *script = &t->capture->plan->script;
    size_t view;
    int length = 0;
    if (sscanf(error->pointer, "/views/%zu%n", &view, &length) == 1 &&
        view < count - (t->next - first)) {
        size_t frame = t->setups[t->next - first + view].frame;
        const ff_rig_camera *own = ff_rig_camera_of(script, frame);
        memmove(error->pointer, error->pointer + length, strlen(error->pointer + length) + 1);
        if (own) {
            ff_point_into_rig(&script->rig, own, script->camera, error->pointer, error);
        }
        ff_fail_in_frame(script, frame, error);
    } else if (t->next > first && strncmp(error->pointer, "/outputs/", strlen("/outputs/")) == 0) {
        ff_fail_in_frame(script, t->next, error);
    }
}

static bool render_batch(turn *t, ff_error *error) {
    const ff_plan *plan = t->capture->plan;
    size_t first = t->next;
    ff_trees trees = {0};
    size_t count = t->batch_end - first;
    ff_frame_setup setups[2 * BATCH_FRAMES];
    for (size_t i = 0; i < count; i++) {
        setups[i] = (ff_frame_setup){first + i};
    }
    count = ff_add_flow_targets(plan, t->model, setups, count);
    if (count == 0) {
        return ff_fail_memory(error);
    }
    t->setups = setups;
    const cJSON *request = ff_subject_frames(&t->capture->subject, &trees, setups, count, error);
    bool ok = request && (t->capture->desc->dry_run ? print_views(t, &trees, request, error)
                                                    : ff_render_frames(t->capture->remote, request,
                                                                       keep_frame, t, error));
    if (!ok) {
        name_frame(t, first, count, error);
    }
    t->setups = NULL;
    ff_trees_free(&trees);
    return ok;
}

static bool render_model(turn *t, ff_error *error) {
    const ff_script *script = &t->capture->plan->script;
    const ff_clutter *clutter = script->clutter;
    size_t longest =
        clutter && clutter->views
            ? FF_MIN(BATCH_PILES * ff_camera_count(script) * clutter->views, BATCH_FRAMES)
            : BATCH_FRAMES;
    bool ok = turn_to_model(t->capture, t->model, error);
    while (ok && t->next < t->end) {
        if (is_done(t, t->next)) {
            t->next++;
            t->capture->progress.kept++;
            ff_progress_show(&t->capture->progress);
        } else {
            size_t limit = FF_MIN(t->end, t->next + longest);
            for (t->batch_end = t->next + 1; t->batch_end < limit && !is_done(t, t->batch_end);) {
                t->batch_end++;
            }
            ok = render_batch(t, error);
        }
        ok = ok && ff_check_interrupt(error);
    }
    return ok;
}

static bool give_up_on_model(turn *t, ff_error *error) {
    capture *c = t->capture;
    if (c->plan->models.count + c->plan->unreadable.count == 1 || !t->model->path ||
        !ff_is_models_fault(error->code)) {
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
                                   c->subject.warnings.list, error));
}

static bool take_turn(capture *c, const ff_model *model, size_t first, size_t end, size_t *failures,
                      ff_error *error) {
    turn t = {c, model, first, end};
    bool rendered = render_model(&t, error);
    *failures += !rendered;
    ff_retaker retaker = {c->remote, retake_frames, c};
    return rendered ? c->desc->dry_run || (clear_folder(c, error) &&
                                           ff_finish_model(c->plan, &retaker, model, error))
                    : give_up_on_model(&t, error);
}

// Shards are runs of frames, so that each needs few of the models.
static size_t shard_start(const ff_plan *plan, size_t shard, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < plan->models.count; i++) {
        total += ff_frames_of(plan, &plan->models.items[i]);
    }
    return total / count * shard + FF_MIN(shard, total % count);
}

static bool render_shard(capture *c, size_t *failures, ff_error *error) {
    const ff_plan *plan = c->plan;
    size_t at = shard_start(plan, c->desc->shard, c->desc->shard_count);
    size_t end = shard_start(plan, c->desc->shard + 1, c->desc->shard_count);
    c->progress = ff_progress_start(end - at);
    size_t passed = 0; // the frames of the models before
    for (const ff_model *model = plan->models.items; at < end; model++) {
        size_t stop = FF_MIN(passed + ff_frames_of(plan, model), end);
        if (at < stop && !take_turn(c, model, at - passed, stop - passed, failures, error)) {
            return false;
        }
        at = FF_MAX(at, stop);
        passed += ff_frames_of(plan, model);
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
    ff_retaker retaker = {c->remote, retake_frames, c};
    bool ok = ff_make_parents(plan->drafts, error) && render_shard(c, failures, error) &&
              clear_folder(c, error) && ff_finish_capture(plan, &retaker, &finished, error);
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
    bool ok =
        desc->dry_run ? render_shard(&c, &failures, error) : write_shard(&c, &failures, error);
    ff_subject_close(&c.subject);
    size_t models = plan->script.clutter ? plan->clutter.count : plan->models.count;
    return ok && (!failures ||
                  ff_fail(error, FF_ERR_PARTIAL, "%zu of the %zu models could not be captured",
                          failures, models + plan->unreadable.count));
}
