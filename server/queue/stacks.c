// Deals a run of a batch's views out into pieces, one for each of a row's views.
#include "server/queue/state.h"

#include "server/reply/stack.h"

bool ff_stack_tasks(ff_task **tasks, size_t *count, ff_error *error) {
    const ff_reply_desc *reply = &tasks[0]->job->reply;
    size_t step = reply->request->row_views;
    size_t pieces = FF_MIN(step, *count);
    for (size_t first = 0; first < pieces; first++) {
        ff_finished_view views[FF_MAX_SLICE_VIEWS];
        size_t rows = 0;
        for (size_t at = first; at < *count; at += step) {
            views[rows++] = ff_task_result(tasks[at]);
        }
        if (!ff_reply_build_stack(reply, views, rows, &tasks[first]->part, error)) {
            return false;
        }
    }
    for (size_t at = step; at < *count; at++) {
        tasks[at - step]->next_in_piece = tasks[at];
    }
    tasks[pieces - 1]->part.piece.last = tasks[*count - 1]->index + 1 == reply->request->view_count;
    *count = pieces;
    return true;
}
