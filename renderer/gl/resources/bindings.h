// Where the shaders expect their textures, uniform blocks and storage buffers.
#pragma once

#include "protocol/pack.h"

enum { FF_BLOCK_VIEW, FF_BLOCK_UV_ROWS, FF_BLOCK_SKY, FF_BLOCK_COUNT };

// Of the fragment shaders. A compute shader has its own.
enum {
    FF_STORAGE_LAMPS,
    FF_STORAGE_CELLS,
    FF_STORAGE_SHADOWS,
    FF_STORAGE_MATERIALS,
    FF_STORAGE_MESHES,
    FF_STORAGE_COUNT = 8 // of any shader; OpenGL 4.5 promises no more
};

// Units below these are a material's maps, or free for a full-screen pass.
enum {
    FF_UNIT_ATLAS = FF_MAP_AMBIENT + 1,
    FF_UNIT_PANORAMA,
    FF_UNIT_SHADOW_ATLAS,
    FF_UNIT_RELIEF,
    FF_UNIT_OCCLUSION,
    FF_UNIT_HIDDEN,
    FF_UNIT_BACKDROP,
    FF_UNIT_LAST_LAYER,
    FF_UNIT_SOLID_DEPTH,
    FF_UNIT_LAYER_COUNTS,
    FF_UNIT_COUNT
};
