// Where the shaders expect their textures and uniform blocks.
#pragma once

#include "protocol/pack.h"

enum { FF_BLOCK_VIEW, FF_BLOCK_MATERIAL, FF_BLOCK_SKY };

// Units below these are a material's maps, or free for a full-screen pass.
enum {
    FF_UNIT_ATLAS = FF_MAP_COUNT,
    FF_UNIT_LAMPS,
    FF_UNIT_CELLS,
    FF_UNIT_SHADOW_ATLAS,
    FF_UNIT_SHADOWS,
    FF_UNIT_RELIEF,
    FF_UNIT_OCCLUSION,
    FF_UNIT_BACKDROP,
    FF_UNIT_LAST_LAYER,
    FF_UNIT_PANORAMA,
    FF_UNIT_HIDDEN,
    FF_UNIT_SOLID_DEPTH,
    FF_UNIT_LAYER_COUNTS
};
