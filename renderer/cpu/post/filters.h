// Runs the parts of shaders/lib that work on a picture, on one area of it. For C and C++.
#pragma once

#include "renderer/cpu/shade/lighting.h"

// The sky's depth maps, one after another. A depth from 0 to 1 is held as 0 to FF_SKY_NOTHING - 1.
enum { FF_SKY_NOTHING = UINT16_MAX };
typedef struct {
    const uint16_t *depths;
    const ff_patch_record *patches;
    int32_t side, suns, count;
} ff_sky_depths;

// Each writes the area of the last of its planes, from those before.
void ff_find_creases(const ff_lighting *lighting, ff_area area, const ff_planes *relief,
                     const ff_planes *open);
void ff_find_sky_occlusion(const ff_lighting *lighting, const ff_sky_depths *sky, ff_area area,
                           const ff_openness *noisy);
// Of one channel or four. One channel into four multiplies each of them.
void ff_denoise(const ff_lighting *lighting, ff_area area, const ff_planes *relief,
                const ff_planes *noisy, const ff_planes *mean);
// Adds `share` of the ink, to nothing unless it `goes_on`.
void ff_find_ink(const ff_lighting *lighting, ff_area area, const ff_planes *relief, float share,
                 bool goes_on, const ff_planes *ink);
// The first channel, along x or down.
void ff_blur(ff_area area, bool down, const ff_planes *sharp, const ff_planes *blurred);
// `heights` are the lowest and the highest, as heights_at has them.
void ff_find_contact(const ff_lighting *lighting, ff_area area, const ff_planes *heights,
                     const ff_planes *contact);
