// What passes work with, whatever they draw: threads, each thread's working memory, and planes.
#pragma once

#include "renderer/cpu/cpu.h"
#include "renderer/cpu/draw/pool.h"
#include "renderer/cpu/post/finish.h"
#include "renderer/cpu/raster/bins.h"
#include "renderer/cpu/raster/raster.h"
#include "renderer/cpu/shade/shade.h"
#include "renderer/cpu/threads/threads.h"

// One thread's working memory.
typedef struct ff_tools {
    ff_raster raster;
    ff_fragments list;
    ff_shader *shader;
    FF_ARRAY(float) values; // beside the list
    FF_ARRAY(float) canvas;
    ff_keyed_list order;
    // For a depth map.
    ff_visible visible;
    ff_bins bins;
    // A second set, for a depth map that is needed while the first is in use.
    struct ff_tools *spare;
} ff_tools;

// Starts with `desc` and `threads` set.
typedef struct {
    ff_cpu_desc desc;
    ff_threads *threads;
    ff_tools *tools[FF_MOST_THREADS];
    ff_pool pool;
} ff_workshop;

void ff_workshop_free(ff_workshop *workshop);

// Creates the set if it is NULL. False if there is no memory.
bool ff_tools_obtain(ff_tools **tools);

uint32_t ff_workshop_threads(const ff_workshop *workshop);

// Each is false if there is no memory.
typedef bool ff_job(void *context, size_t index, ff_tools *tools);
typedef bool ff_tile_job(void *context, size_t tile, ff_area area, ff_tools *tools);

// Runs a job for each index or tile, on the threads that there are just now. False if any is,
// or if the shot is abandoned meanwhile.
bool ff_run_each(ff_workshop *workshop, size_t count, ff_job *job, void *context);
bool ff_run_tiles(ff_workshop *workshop, const ff_tiling *tiling, ff_tile_job *job, void *context);

// The tiles that a canvas covers.
static inline ff_tiling ff_canvas_tiling(int32_t width, int32_t height) {
    return ff_tiling_of(width, height, FF_TILE_WIDTH_BITS, FF_TILE_HEIGHT_BITS);
}

// Bands of whole rows, for passes that go straight through memory.
static inline ff_tiling ff_row_tiling(int32_t width, int32_t height) {
    return ff_tiling_of(width, height, FF_PLACE_BITS, 4);
}
