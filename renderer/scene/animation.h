// Samples glTF's keyframes. Before the first key and after the last, a channel holds still.
#pragma once

#include "protocol/pack.h"

// Numbers in one value: 3, 4, or one for each morph target.
size_t ff_channel_width(const ff_channel *channel);
// A rotation may need normalising.
void ff_channel_sample(const ff_channel *channel, double time, double *value);
