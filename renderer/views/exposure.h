// Draws a stage through a sight, whatever its lens, into the sight's viewport of a plate.
#pragma once

#include "renderer/views/chart.h"
#include "renderer/views/sight.h"
#include "renderer/views/tiles.h"

// What lasts from one exposure to the next.
typedef struct {
    ff_tiler tiler;
    ff_chart chart; // of the latest curved lens
    ff_buffer face_memory;
} ff_darkroom;

typedef struct {
    const ff_stage *stage;
    const ff_effects *effects;
    const ff_sight *sight;
    ff_plate plate; // of the whole target
    ff_shot_stats *stats;
} ff_exposure;

void ff_darkroom_free(ff_darkroom *darkroom);

// The plate and the stats are filled by the next ff_tiler_finish at the latest.
bool ff_expose(ff_darkroom *darkroom, const ff_exposure *exposure, ff_error *error);
