// The lengths of the models' animations.
#pragma once

#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/remote/remote.h"

// In seconds, of the one that a node's `animation` chooses; 0 if the asset lacks it.
double ff_clip_duration(const cJSON *description, const cJSON *animation);

// Whether `play` is all that moves.
bool ff_plays_whole_clips(const ff_script *script);

// If it is, gives each model as many frames as its clip lasts. It uploads them.
bool ff_measure_clips(ff_remote *remote, ff_plan *plan, ff_error *error);
