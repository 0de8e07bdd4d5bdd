// What a stored upload's description says. Scenes may name all that it lists, so a pack that is
// made again has those names too, whichever version of the importer gave them.
#pragma once

#include "protocol/pack.h"

typedef struct {
    const char *name;
    double duration;
} ff_earlier_animation;

// All zero for a new upload.
typedef struct {
    bool is_stored, is_z_up;
    ff_names parts, materials;
    FF_LIST(ff_earlier_animation) animations;
} ff_earlier;

// An empty `description` is that of a new upload. The lists live in `arena`.
bool ff_earlier_read(const char *description, ff_arena *arena, ff_earlier *earlier,
                     ff_error *error);
