// Depth maps of what casts shadows, seen from somewhere other than the camera. They are asked for
// as the shots come, and drawn many at once.
#pragma once

#include "renderer/gl/geometry/draw.h"
#include "renderer/gl/geometry/view_block.h"

// Set the first two members and the list's scene, and leave the rest 0.
typedef struct {
    ff_gl *gl;
    const ff_prepared *prepared;
    ff_gl_draw_list list;
    uint32_t shot; // that asks now
    FF_ARRAY(struct ff_gl_map_request) requests;
    ff_view_block views[FF_MAX_BATCHED_SHOTS];
    GLuint view_buffer;
} ff_gl_casters;

// A square of an atlas.
typedef struct {
    ff_frustum frustum;
    uint32_t x, y;
} ff_gl_map;

// Asks for `part` of a map, or all if that is NULL. Blended and transmissive surfaces are in it
// where they stop at least `least_opacity` of the light.
void ff_gl_request_map(ff_gl_casters *casters, const ff_gl_map *map, const ff_rect *part,
                       float least_opacity, const ff_image *atlas);
// Draws what was asked for, and replaces the bound views. `tallies` is as for ff_gl_cull.
void ff_gl_draw_maps(ff_gl_casters *casters, GLuint tallies);

void ff_gl_casters_free(ff_gl_casters *casters);
