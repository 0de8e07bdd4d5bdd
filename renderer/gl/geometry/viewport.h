// The pixels that a pass draws, and what their depths mean.
#pragma once

#include "renderer/gl/resources/images.h"
#include "renderer/gl/resources/programs.h"
#include "renderer/prepare/projection.h"

typedef struct {
    ff_gl *gl;
    uint32_t width, height;
    uint32_t layers; // of its images, one for each shot
    bool orthographic;
    float nothing; // the depth where nothing is drawn
} ff_gl_viewport;

// For one shot.
ff_gl_viewport ff_gl_viewport_of(ff_gl *gl, const ff_projection *projection);

// Gives it layers for this many shots, or a few more, so that the pool has few shapes to keep.
void ff_gl_viewport_hold(ff_gl_viewport *viewport, uint32_t shots, uint32_t most);

// An image of the viewport's size; see ff_gl_borrow_image.
ff_image ff_gl_borrow(const ff_gl_viewport *viewport, GLenum format);
// A depth image that holds nothing.
ff_image ff_gl_borrow_depth(const ff_gl_viewport *viewport);

// Starts `defines` with what the shaders need to know of the view.
void ff_gl_define_view(const ff_gl_viewport *viewport, ff_defines *defines);

// Geometry is drawn with a viewport that is this many pixels larger than its target all round,
// which keeps wide points whose centres lie outside.
uint32_t ff_gl_guard_band(const ff_gl_viewport *viewport);
