#include "renderer/views/exposure.h"

void ff_workspace_run(const ff_workspace *workspace, size_t count, ff_task *task, void *context) {
    uint32_t limit = workspace->thread_limit ? workspace->thread_limit(workspace->context) : 1;
    ff_threads_run(workspace->threads, limit, count, task, context);
}

void ff_workspace_free(ff_workspace *workspace) {
    ff_threads_destroy(&workspace->threads);
    ff_ray_scene_free(&workspace->rays);
    ff_chart_free(&workspace->chart);
    ff_buffer_free(&workspace->face_memory);
    ff_buffer_free(&workspace->tiler.memory);
}
