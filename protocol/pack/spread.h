// Colour for texels that have none to show. Private to ff_pack.
#pragma once

#include "protocol/pack.h"

// Gives each fully clear texel the colour of the nearest one that is not, in steps along rows and
// columns, and across the edges where that is nearer. Alpha stays. False if there is no memory.
bool ff_spread_color(void *texels, ff_texel_format format, size_t width, size_t height);
