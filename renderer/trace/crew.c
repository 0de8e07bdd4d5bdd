#include "renderer/trace/crew.h"

#include <stdatomic.h>

typedef struct {
    const ff_crew *crew;
    size_t count;
    ff_task *task;
    void *context;
    uint32_t size;
    atomic_size_t next;
    atomic_bool resized;
} shift;

uint32_t ff_crew_size(const ff_crew *crew) {
    return crew->desc->threads ? crew->desc->threads(crew->desc->context) : 1;
}

bool ff_crew_is_dismissed(const ff_crew *crew) {
    return crew->desc->abandoned && crew->desc->abandoned(crew->desc->context);
}

// Only the caller's thread may ask for the share.
static void work(void *context, size_t index, uint32_t thread) {
    shift *self = context;
    while (!self->resized && !ff_crew_is_dismissed(self->crew) &&
           (index = self->next++) < self->count) {
        self->task(self->context, index, thread);
        if (thread == 0 && ff_crew_size(self->crew) != self->size) {
            self->resized = true;
        }
    }
}

void ff_crew_run(const ff_crew *crew, size_t count, ff_task *task, void *context) {
    shift self = {crew, count, task, context};
    while (self.next < count && !ff_crew_is_dismissed(crew)) {
        self.size = ff_crew_size(crew);
        self.resized = false;
        ff_threads_run(crew->threads, self.size, FF_MIN(self.size, count), work, &self);
    }
}
