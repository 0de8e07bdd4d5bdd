// Samples glTF's keyframes. Before the first key and after the last, a channel holds still.
#pragma once

#include "protocol/pack.h"

// Fails if the model lacks it.
const ff_animation *ff_find_animation(const ff_pack *model, const ff_animation_desc *desc,
                                      ff_error *error);

// Numbers in one value: 1 to 4, or one for each morph target.
size_t ff_channel_width(const ff_channel *channel);
// A rotation may need normalising.
void ff_channel_sample(const ff_channel *channel, double time, double *value);
