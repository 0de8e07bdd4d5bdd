// Turns surfaces into the layers that need no light, and into the relief that effects work on.
#pragma once

#include "renderer/cpu/draw/surfaces.h"

// Writes the shot's depth, item, element, normal and albedo, as far as it wants them. Like the
// next, it is false if there is no memory.
bool ff_write_data(ff_workshop *workshop, const ff_visible *visible, const ff_lighting *lighting,
                   const ff_surfaces *surfaces, const ff_shot *shot);

// Borrows and fills four planes: the smooth normal and z; zeros where there is nothing.
bool ff_find_relief(ff_workshop *workshop, const ff_visible *visible, const ff_lighting *lighting,
                    const ff_surfaces *surfaces, ff_float2 offset, ff_planes *relief);

// Writes a plane of values from 0 to 1 as bytes.
void ff_write_bytes(const ff_planes *plane, const ff_destination *to);

bool ff_surfaces_are_empty(const ff_surfaces *surfaces, const ff_frustum *frustum);

static inline ff_destination ff_destination_of(const ff_shot *shot, ff_layer layer) {
    return (ff_destination){shot->layers[layer],
                            shot->row_pixels ? shot->row_pixels : shot->frustum.width};
}
