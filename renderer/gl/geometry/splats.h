// The device's copies of Gaussian splats, and those of a shot, flattened and sorted on the device.
#pragma once

#include "renderer/gl/geometry/viewport.h"
#include "renderer/prepare/splats.h"

// Starts as {0}.
typedef struct {
    ff_map copies; // by the address of a mesh
    GLuint cluster_buffer, cloud_buffer;

    // Of the latest shot, as shaders/gl/host/flat_splats.glsl has them. The images are borrowed.
    uint32_t count;
    uint32_t band_pixels;
    ff_image splats, order;
} ff_gl_flat_splats;

enum { FF_GL_SQUARE_SIDE = 16 }; // of blend_splats.comp.glsl; a band is a whole number of these

// For one shot, whose view is bound. It leaves no storage bound.
void ff_gl_flatten_splats(ff_gl_flat_splats *flat, const ff_gl_viewport *viewport,
                          const ff_stage *stage, const ff_seen_splats *seen);

void ff_gl_forget_splats(ff_gl_flat_splats *flat, ff_gl *gl, const void *mesh_or_texture);
void ff_gl_flat_splats_free(ff_gl_flat_splats *flat, ff_gl *gl);
