// Works out an item's attributes at some of its fragments, from the vertices of their triangles.
#pragma once

#include "renderer/cpu/shade/corners.h"

// Where in its pixel a fragment is shaded, by the bits of its samples.
typedef struct {
    bool several;         // else every fragment takes the first of each
    float offsets[2][16]; // from the centre
    float widths[16];     // of what it stands for, in pixels
} ff_sample_pattern;

// A group's fragments.
typedef struct {
    int32_t places[FF_GROUP_ROOM], elements[FF_GROUP_ROOM];
    float depths[FF_GROUP_ROOM];
    ff_corners corners; // of the last item's
} ff_group_fragments;

typedef struct {
    const ff_sample_pattern *pattern;
    ff_raster_camera camera; // of the pixels' centres
    ff_item_facts facts;
} ff_interpolation_source;

// For the fragments from `first` to the group's count, all of which are of one item. It may write a
// vector beyond them.
void ff_interpolate(const ff_interpolation_source *source, ff_group_fragments *fragments,
                    uint32_t first, ff_pixel_group *group, ff_coordinates coordinates[FF_UV_SETS]);
