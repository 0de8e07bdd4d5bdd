#pragma once

#include "protocol/base/arena.h"
#include "protocol/pack.h"
#include "protocol/report.h"

// One view's results. The caller zeroes it, sets `planes`, keeps it and the view in place until it
// is finished, and frees the arena afterwards, also after a failure.
typedef struct {
    void *planes[FF_OUTPUT_COUNT]; // room for each of the view's outputs, rows packed
    bool omits_objects;            // the caller may set it: `id` then comes without its legend
    ff_arena arena;                // holds the lists and names of what follows
    ff_report report;
    FF_LIST(ff_recipe) missing; // if drawing failed for absent or damaged packs: all of them
} ff_frame;
