// The images that one sample of the colour is drawn into.
#pragma once

#include "renderer/gl/passes/data.h"

typedef struct {
    bool fused;        // shading writes the finished picture into `lit`, with no HDR image between
    uint32_t tone_map; // its feature, if any
    ff_image lit, unlit; // premultiplied; `unlit` may be absent
    ff_image depth;
    ff_gl_ids ids; // if the solid surfaces write them as they are shaded
} ff_gl_color;

// Empties the images and gives it a new `depth`. A fused picture is filled with `background`.
void ff_gl_clear_color(const ff_gl_viewport *viewport, ff_gl_color *color,
                       const float background[4]);

// Returns `lit`, `unlit` and `depth`, and adds what the shaders that write them need.
ff_target ff_gl_color_target(const ff_gl_color *color, ff_defines *defines);
// Binds `lit` and `unlit` for a full-screen pass, and adds what it needs to read them.
void ff_gl_read_color(const ff_gl_color *color, ff_defines *defines);
