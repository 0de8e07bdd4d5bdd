// Follows all the paths of one tile, and writes its part of the film.
#pragma once

#include "renderer/trace/crew.h"
#include "renderer/trace/film.h"
#include "renderer/trace/wave.h"

// NULL if there is no memory.
ff_wave *ff_wave_create(const ff_tracing *tracing);
void ff_wave_destroy(ff_wave **wave);

// It gives up when the crew is dismissed. False if
// there is no memory.
bool ff_trace_tile(ff_wave *wave, const ff_tile *tile, const ff_crew *crew, const ff_film *film);
