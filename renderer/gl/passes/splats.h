// Gaussian splats are blended by compute shaders, a square of pixels at a time, and then laid over
// the other passes' images. Their shot is drawn alone.
#pragma once

#include "renderer/gl/geometry/splats.h"
#include "renderer/gl/passes/color.h"

// Starts as {0}.
typedef struct {
    ff_gl_flat_splats flat;
    GLuint band_buffer;
    // Of the latest shot, as if there were no meshes; borrowed. See blend_splats.comp.glsl.
    ff_image color, found;
    const ff_texture *background;
} ff_gl_splats;

// For the shot whose view is bound. It leaves no storage bound.
void ff_gl_splats_draw(ff_gl_splats *splats, const ff_gl_viewport *viewport, const ff_stage *stage,
                       const ff_seen_splats *seen, GLuint tallies);
void ff_gl_splats_free(ff_gl_splats *splats, ff_gl *gl);

// Each of the rest does nothing if `splats` is NULL.

// Writes them into the bound target of the data outputs or of a relief, where they are the nearest.
void ff_gl_write_splat_data(const ff_gl_viewport *viewport, const ff_gl_splats *splats,
                            bool relief);
// Lays over the colour those between two depth images. Without `front` they are all before `back`;
// without `back` there are none.
void ff_gl_lay_splats(const ff_gl_viewport *viewport, const ff_gl_splats *splats, ff_image front,
                      ff_image back, const ff_gl_color *color);
// Gives `smooth` back the pixels of `rough` that show splats and border no solid surface.
void ff_gl_keep_splats_sharp(const ff_gl_viewport *viewport, const ff_gl_splats *splats,
                             ff_image solid_depth, ff_image rough, ff_image smooth);
