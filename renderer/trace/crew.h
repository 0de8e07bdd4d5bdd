// The threads that trace a shot. Their number follows the worker's share while they work.
#pragma once

#include "renderer/cpu/cpu.h"
#include "renderer/cpu/threads/threads.h"

typedef struct {
    ff_threads *threads;
    const ff_cpu_desc *desc;
} ff_crew;

uint32_t ff_crew_size(const ff_crew *crew);
// Whether nobody wants the picture any more. Any thread.
bool ff_crew_is_dismissed(const ff_crew *crew);
// As ff_threads_run, but tasks are left out once the crew is dismissed.
void ff_crew_run(const ff_crew *crew, size_t count, ff_task *task, void *context);
