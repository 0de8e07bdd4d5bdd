// Takes every tile of a round through its steps, and hands the canvases on to be finished.
#pragma once

#include "renderer/cpu/draw/round.h"

// Working memory. Starts as {0}.
typedef struct {
    ff_bins translucent, marked;
} ff_round_bins;

// With a glow, the last round sets `bright` around all of it. False if there is no memory.
bool ff_draw_round(ff_workshop *workshop, ff_round_bins *bins, const ff_round *round,
                   const ff_finish *finish, ff_area *bright);
