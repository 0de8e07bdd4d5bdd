// Animates a model's materials, lights and cameras.
#pragma once

#include "protocol/pack.h"

// `model` itself if `desc` is NULL or animates only nodes. Else a copy in `arena`, which shares all
// but those three lists with it. Fails if the model lacks the animation.
const ff_pack *ff_animate_properties(const ff_pack *model, const ff_animation_desc *desc,
                                     ff_arena *arena, ff_error *error);
