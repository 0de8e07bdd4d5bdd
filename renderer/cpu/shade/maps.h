// Reads a material's maps for a group of pixels.
#pragma once

#include "renderer/cpu/shade/group.h"
#include "renderer/prepare/materials.h"

enum { FF_UV_SETS = 2, FF_MOST_READS = FF_MAP_COUNT + 1 };

// Texture coordinates, and their changes over a sample's width and height.
typedef struct {
    ff_group_values at[2], across[2], down[2];
} ff_coordinates;

// One texture, sampled in one way.
typedef struct {
    ff_sampler sampler;
    unsigned channels;
    bool finest;    // it is the alpha of level 0, for a cut-out
    uint8_t slot;   // whose texels it fills
    uint8_t shared; // the read whose footprints it uses: itself, or an earlier one
} ff_map_read;

typedef struct {
    uint32_t count;
    uint32_t uv_sets; // a bit for each that they need
    ff_map_read reads[FF_MOST_READS];
    ff_footprint footprints[FF_MOST_READS][FF_GROUP_PIXELS / FF_LANES];
} ff_map_reader;

// Chooses what the group's kind needs of a material, and sets the group's `maps` and `texels_of`.
void ff_map_reader_start(ff_map_reader *reader, const ff_prepared_material *material,
                         ff_pixel_group *group);
void ff_read_maps(ff_map_reader *reader, const ff_coordinates coordinates[FF_UV_SETS],
                  ff_pixel_group *group);
