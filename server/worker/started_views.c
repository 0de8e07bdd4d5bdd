#include "server/worker/started_views.h"

#include <stdlib.h>

#include "protocol/record/record.h"

bool ff_started_views_open(ff_started_views *pending) {
    if (pending->open || pending->count == FF_MAX_SLICE_VIEWS) {
        return false;
    }
    pending->open = &pending->views[pending->count];
    *pending->open = (ff_started_view){0};
    return true;
}

void ff_started_views_set_flow_target(ff_started_views *pending, ff_renderer *renderer,
                                      ff_world *world, ff_view *view) {
    ff_started_view *open = pending->open;
    open->failed = !ff_renderer_set_flow_target(renderer, world, view, &open->frame, &open->error);
    open->flow_target_failed = open->failed;
    free(view);
}

void ff_started_views_draw(ff_started_views *pending, ff_renderer *renderer, ff_world *world,
                           const ff_view *view) {
    ff_started_view *open = pending->open;
    pending->open = NULL;
    pending->count++;
    if (!open->failed) {
        open->failed = !ff_renderer_draw(renderer, world, view, &open->frame, &open->error);
    }
}

static void write_outcome(const ff_started_view *started, ff_buffer *messages) {
    const ff_frame *frame = &started->frame;
    if (!started->failed) {
        size_t start = ff_message_open(messages, FF_MESSAGE_VIEW_DONE, 0);
        ff_record_write_report(messages, &frame->report);
        ff_message_close(messages, start);
    } else if (frame->missing.count > 0) {
        size_t start = ff_message_open(messages, FF_MESSAGE_VIEW_MISSING, 0);
        ff_record_write_recipes(messages, frame->missing.items, frame->missing.count);
        ff_message_close(messages, start);
    } else {
        ff_message_write(messages, FF_MESSAGE_VIEW_FAILED, started->flow_target_failed,
                         &started->error, sizeof started->error);
    }
}

static void free_view(ff_started_view *started) {
    ff_arena_free(&started->frame.arena);
    free(started->own_view);
}

bool ff_started_views_finish(ff_started_views *pending, ff_renderer *renderer, ff_buffer *messages,
                             ff_error *error) {
    if (pending->count == 0) {
        return true;
    }
    bool finished = ff_renderer_finish(renderer, error);
    if (ff_renderer_describe(renderer).context_lost) {
        return ff_fail(error, FF_ERR_RENDERER_CRASHED, "the OpenGL context was lost");
    }
    for (size_t index = 0; index < pending->count; index++) {
        ff_started_view *started = &pending->views[index];
        if (!finished && !started->failed) {
            started->failed = true;
            started->error = *error;
        }
        write_outcome(started, messages);
        free_view(started);
    }
    pending->count = 0;
    if (pending->open) {
        pending->views[0] = *pending->open;
        pending->open = &pending->views[0];
    }
    return true;
}

void ff_started_views_free(ff_started_views *pending) {
    for (size_t index = 0; index < pending->count + (pending->open != NULL); index++) {
        free_view(&pending->views[index]);
    }
    pending->count = 0;
    pending->open = NULL;
}
