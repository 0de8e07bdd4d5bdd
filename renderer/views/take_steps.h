// What is done to a take, in order: its shots, then all that is derived from them.
#pragma once

#include "renderer/views/take.h"

// Given the take's first five members and a scene that is up to date, issues the view's shots.
bool ff_take_begin(ff_take *take, ff_error *error);

// Whether it can be completed after other views of the same scene have been begun.
bool ff_take_can_wait(const ff_view *view);

// Derives the remaining outputs and the report. Follows ff_tiler_finish.
bool ff_take_complete(ff_take *take, ff_error *error);
