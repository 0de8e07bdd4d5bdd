// A capture's progress: a bar on a terminal, and elsewhere a line now and then.
#pragma once

#include <stddef.h>

typedef struct {
    size_t total, rendered, kept, lost;
    double started, shown;
    double first_frame; // when it came; the rate leaves out the wait for it
} ff_progress;

ff_progress ff_progress_start(size_t total);
// Call it after changing the counts.
void ff_progress_show(ff_progress *progress);
void ff_progress_sum_up(const ff_progress *progress, const char *folder);
