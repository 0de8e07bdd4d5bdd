// Reads a sub-mesh's atlas, and copies its tiles with gutters.
#pragma once

#include "server/importer/formats/ptex/faces.h"

// In Replica's order of preference.
typedef enum { FF_PTEX_DXT1, FF_PTEX_RGB, FF_PTEX_HALF, FF_PTEX_ENCODINGS } ff_ptex_encoding;

typedef struct {
    ff_ptex_encoding encoding;
    const uint8_t *texels; // NULL if the file is missing
    size_t side;
    size_t tile_size;
    const ff_neighbour *neighbours;
} ff_ptex_atlas;

// Finds the atlas of sub-mesh `part` and checks that it has `face_count` tiles. A missing one is a
// warning.
bool ff_ptex_open_atlas(ff_import *import, size_t part, size_t face_count, size_t tile_size,
                        ff_ptex_atlas *atlas);

// Fills level 0 of `page`, row by row, with the tiles of `count` faces from `first` on. Each takes
// `tile_size` + 2 texels a side. The page is RGBA16F for a half-float atlas, else RGBA8.
void ff_ptex_copy_tiles(const ff_ptex_atlas *atlas, size_t first, size_t count,
                        const ff_texture *page);
