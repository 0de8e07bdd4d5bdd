// Keeps the memory of the views that are being drawn, encoded or sent to one budget.
#include "server/queue/state.h"

#include "protocol/working_memory.h"
#include "server/queue/machine.h"

// A view of at most this fraction of the budget never waits for room. The credit bounds those.
enum { SMALL_VIEW_DIVISOR = 256 };

// Of depths, radii and sums, if each tile has a thread.
enum { DEFOCUS_BYTES_A_PIXEL = 256 };

enum { MEBIBYTE = 1 << 20 };

uint64_t ff_default_view_memory(void) {
    return ff_machine_memory() / 4 * 3;
}

static uint64_t drawing_bytes(const ff_task *task, bool with_glass) {
    const ff_view *view = task->view;
    bool has_color = view->outputs & (FF_BIT(FF_OUTPUT_COLOR) | FF_BIT(FF_OUTPUT_HDR));
    bool is_rasterised = has_color && !view->effects.trace.enabled;
    uint64_t pixels = (uint64_t)view->camera.width * view->camera.height;
    uint64_t bytes =
        FF_MIN(pixels * ff_working_bytes_a_pixel(&view->effects, has_color), FF_MOST_WORKING_BYTES);
    if (with_glass && is_rasterised) {
        uint64_t whole =
            ff_whole_glass_bytes(&view->effects, pixels, task->job->queue->desc.limits.view_memory);
        bytes = whole ? whole : FF_MOST_WORKING_BYTES;
    }
    bool defocuses = is_rasterised && view->camera.aperture > 0;
    return bytes +
           (defocuses ? FF_MIN(pixels * DEFOCUS_BYTES_A_PIXEL, FF_DEFOCUS_SCRATCH_BYTES) : 0);
}

// Only a worker knows whether the scene has glass, so there is room kept for it. But no view is
// refused for that: one that would not fit with glass is drawn alone.
uint64_t ff_task_working_bytes(const ff_task *task) {
    return FF_MIN(drawing_bytes(task, true),
                  task->job->queue->desc.limits.view_memory - ff_task_result_bytes(task));
}

static uint64_t all_bytes(const ff_task *task) {
    return ff_task_working_bytes(task) + ff_task_result_bytes(task);
}

bool ff_task_check_size(const ff_task *task, ff_error *error) {
    uint64_t limit = task->job->queue->desc.limits.view_memory;
    uint64_t least = drawing_bytes(task, false) + ff_task_result_bytes(task);
    return least <= limit ||
           ff_fail(error, FF_ERR_OVER_LIMIT,
                   "view %u needs %.1f MiB, and the view_memory limit is %.1f MiB: ask for fewer "
                   "pixels or outputs",
                   task->index, (double)least / MEBIBYTE, (double)limit / MEBIBYTE);
}

bool ff_task_is_small(const ff_task *task) {
    return all_bytes(task) <= task->job->queue->desc.limits.view_memory / SMALL_VIEW_DIVISOR;
}

bool ff_task_has_room(const ff_task *task) {
    const ff_queue *queue = task->job->queue;
    return queue->status.view_memory + all_bytes(task) <= queue->desc.limits.view_memory;
}
