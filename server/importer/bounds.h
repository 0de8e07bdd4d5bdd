// Where a model is, as its own file places it.
#pragma once

#include "protocol/pack.h"

// The tightest box around the rest pose, skinned and morphed; empty if nothing is drawn.
bool ff_measure_bounds(const ff_pack *pack, ff_box *bounds, ff_error *error);
