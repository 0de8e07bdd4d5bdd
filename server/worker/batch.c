#include "server/worker/batch.h"

#include <stdlib.h>

#include "protocol/record/record.h"
#include "server/wire/block.h"

bool ff_batch_open(ff_batch *batch) {
    if (batch->open || batch->count == FF_MAX_SLICE_VIEWS) {
        return false;
    }
    batch->open = &batch->views[batch->count];
    *batch->open = (ff_started_view){0};
    return true;
}

void ff_batch_set_flow_target(ff_batch *batch, ff_renderer *renderer, ff_world *world,
                              ff_view *view) {
    ff_started_view *open = batch->open;
    open->failed = !ff_renderer_set_flow_target(renderer, world, view, &open->frame, &open->error);
    open->flow_target_failed = open->failed;
    free(view);
}

void ff_batch_draw(ff_batch *batch, ff_renderer *renderer, ff_world *world, ff_view *view,
                   uint8_t *planes) {
    ff_started_view *open = batch->open;
    batch->open = NULL;
    batch->count++;
    open->view = view;
    ff_plane_layout layout = ff_lay_out_planes(view);
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        if (view->outputs & FF_BIT(output)) {
            open->frame.planes[output] = planes + layout.offsets[output];
        }
    }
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
    free(started->view);
}

bool ff_batch_finish(ff_batch *batch, ff_renderer *renderer, ff_buffer *messages, ff_error *error) {
    if (batch->count == 0) {
        return true;
    }
    bool finished = ff_renderer_finish(renderer, error);
    if (ff_renderer_describe(renderer).context_lost) {
        return ff_fail(error, FF_ERR_RENDERER_CRASHED, "the OpenGL context was lost");
    }
    for (size_t index = 0; index < batch->count; index++) {
        ff_started_view *started = &batch->views[index];
        if (!finished && !started->failed) {
            started->failed = true;
            started->error = *error;
        }
        write_outcome(started, messages);
        free_view(started);
    }
    batch->count = 0;
    if (batch->open) {
        batch->views[0] = *batch->open;
        batch->open = &batch->views[0];
    }
    return true;
}

void ff_batch_free(ff_batch *batch) {
    for (size_t index = 0; index < batch->count + (batch->open != NULL); index++) {
        free_view(&batch->views[index]);
    }
    batch->count = 0;
    batch->open = NULL;
}
