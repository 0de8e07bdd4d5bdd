// A mask as COCO's run lengths, which go down the columns and start with a run of pixels outside.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"
#include "protocol/scene.h"

// Starts as {0}; free `lengths.items`.
typedef struct {
    FF_ARRAY(uint32_t) lengths;
    uint32_t end; // the place after the latest pixel inside
} ff_runs;

// Adds a pixel after all the others. Its place is x * height + y. False if there is no memory.
bool ff_runs_add(ff_runs *runs, uint32_t place);
// Copies the runs of a picture of `total` pixels into `arena`, and starts anew. False likewise.
bool ff_runs_finish(ff_runs *runs, uint32_t total, ff_arena *arena, ff_uint32s *mask);
