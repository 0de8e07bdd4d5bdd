#include "renderer/views/exposure.h"

typedef struct {
    const ff_backend *backend;
    ff_task *task;
    void *context;
} wanted_task;

static void run_if_wanted(void *context, size_t index, uint32_t thread) {
    const wanted_task *wanted = context;
    if (!ff_backend_is_abandoned(wanted->backend)) {
        wanted->task(wanted->context, index, thread);
    }
}

void ff_workspace_run(const ff_workspace *workspace, size_t count, ff_task *task, void *context) {
    uint32_t limit = workspace->thread_limit ? workspace->thread_limit(workspace->context) : 1;
    ff_threads_run(workspace->threads, limit, count, run_if_wanted,
                   &(wanted_task){workspace->tiler.backend, task, context});
}

void ff_workspace_free(ff_workspace *workspace) {
    ff_threads_destroy(&workspace->threads);
    ff_ray_scene_free(&workspace->rays);
    ff_chart_free(&workspace->chart);
    ff_buffer_free(&workspace->face_memory);
    ff_buffer_free(&workspace->tiler.memory);
}
