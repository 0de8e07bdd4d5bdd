// A capture's piles of clutter. Each depends on the seed and its own number alone.
#pragma once

#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/remote/remote.h"

typedef struct ff_piles ff_piles;

// Fetches the part of the scene that they fall on.
ff_piles *ff_piles_create(ff_remote *remote, const ff_plan *plan, ff_error *error);
void ff_piles_destroy(ff_piles **piles);

// A camera's `subject` that holds the area and what lies on it.
const cJSON *ff_piles_subject(const ff_piles *piles, ff_trees *trees);
// Sets each frame's `pile`. The frames ascend.
bool ff_piles_arrange(ff_piles *piles, ff_trees *trees, ff_frame_setup *setups, size_t count,
                      ff_error *error);
