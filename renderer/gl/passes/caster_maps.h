// Depth maps of what casts shadows, seen from somewhere other than the camera.
#pragma once

#include "renderer/gl/geometry/draw.h"
#include "renderer/prepare/prepared.h"

// Set the first three members, and leave the rest 0.
typedef struct {
    ff_gl *gl;
    const ff_prepared *prepared;
    const ff_gl_materials *materials;
    uint64_t triangles; // drawn so far
    ff_gl_draw_list list;
    GLuint view_buffer;
} ff_gl_casters;

// A square of an atlas.
typedef struct {
    ff_frustum frustum;
    uint32_t x, y;
} ff_gl_map;

// Draws `part` of a map, or all if that is NULL, and replaces the bound view. Blended and
// transmissive surfaces are in it where they stop at least `least_opacity` of the light.
void ff_gl_draw_caster_map(ff_gl_casters *casters, const ff_gl_map *map, const ff_rect *part,
                           float least_opacity, const ff_image *atlas);

void ff_gl_casters_free(ff_gl_casters *casters);
