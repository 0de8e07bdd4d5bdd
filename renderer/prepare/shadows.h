// The shadow maps that a shot's lights need, and how large each may be.
#pragma once

#include "renderer/prepare/shadow_fit.h"

// All maps together fit in a square of this side, and the smallest has the other.
enum { FF_SHADOW_ATLAS_SIDE = 8192, FF_LEAST_SHADOW_SIDE = 16 };

// One of each for every light that casts shadows. Starts as {0}.
typedef struct {
    FF_ARRAY(ff_shadow_fit) fits;
    FF_ARRAY(ff_shadow_record) records;
} ff_shadow_set;

// False if there is no memory.
bool ff_shadows_prepare(ff_shadow_set *set, const ff_stage *stage, const ff_shadow_scene *scene);
void ff_shadow_set_free(ff_shadow_set *set);
