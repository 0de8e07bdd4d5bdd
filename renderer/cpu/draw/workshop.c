#include "renderer/cpu/draw/workshop.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    ff_workshop *workshop;
    ff_job *job;
    void *context;
    atomic_bool failed;
} each_run;

typedef struct {
    const ff_tiling *tiling;
    ff_tile_job *job;
    void *context;
} tile_run;

static void destroy_tools(ff_tools *tools) {
    if (!tools) {
        return;
    }
    destroy_tools(tools->spare);
    ff_fragments_free(&tools->list);
    ff_shader_destroy(&tools->shader);
    free(tools->values.items);
    free(tools->canvas.items);
    free(tools->order.items);
    ff_visible_free(&tools->visible);
    ff_bins_free(&tools->bins);
    free(tools);
}

void ff_workshop_free(ff_workshop *workshop) {
    ff_threads_destroy(&workshop->threads);
    for (size_t at = 0; at < FF_MOST_THREADS; at++) {
        destroy_tools(workshop->tools[at]);
    }
    ff_pool_free(&workshop->pool);
}

bool ff_tools_obtain(ff_tools **tools) {
    if (!*tools) {
        *tools = calloc(1, sizeof **tools);
    }
    if (*tools && !(*tools)->shader) {
        (*tools)->shader = ff_shader_create(*tools);
    }
    return *tools && (*tools)->shader;
}

uint32_t ff_workshop_threads(const ff_workshop *workshop) {
    return workshop->desc.threads ? workshop->desc.threads(workshop->desc.context) : 1;
}

static void run_one(void *context, size_t index, uint32_t thread) {
    each_run *run = context;
    ff_tools **tools = &run->workshop->tools[thread];
    const ff_cpu_desc *desc = &run->workshop->desc;
    if (!run->failed && ((desc->abandoned && desc->abandoned(desc->context)) ||
                         !ff_tools_obtain(tools) || !run->job(run->context, index, *tools))) {
        run->failed = true;
    }
}

bool ff_run_each(ff_workshop *workshop, size_t count, ff_job *job, void *context) {
    each_run run = {workshop, job, context, false};
    ff_threads_run(workshop->threads, ff_workshop_threads(workshop), count, run_one, &run);
    return !run.failed;
}

static bool run_tile(void *context, size_t index, ff_tools *tools) {
    const tile_run *run = context;
    return run->job(run->context, index, ff_tile_area(run->tiling, index), tools);
}

bool ff_run_tiles(ff_workshop *workshop, const ff_tiling *tiling, ff_tile_job *job, void *context) {
    return ff_run_each(workshop, (size_t)tiling->count, run_tile,
                       &(tile_run){tiling, job, context});
}
