// Colour profiles, through Little CMS.
#pragma once

#include "protocol/codec/decode/decoder.h"

// Whether it has one, other than a form of sRGB.
bool ff_profile_matters(const ff_raster *raster);

// Gives the pixels sRGB's primaries, and integers its curve too; inks become opaque RGB. Returns a
// remark if the profile is wanted but cannot be used, and else NULL.
const char *ff_raster_make_srgb(const ff_raster *raster, bool uses_profile);

// Appends the profile of linear light with these chromaticities: x and y of red, green, blue,
// white.
void ff_profile_of_primaries(const float points[8], ff_buffer *profile);
