// Sends a draw list to the device.
#pragma once

#include "protocol/view.h"
#include "renderer/gl/geometry/cull.h"
#include "renderer/gl/geometry/viewport.h"

// How the surfaces of the colour are drawn. {0} is as the data outputs see them.
typedef struct {
    uint8_t sharpen; // see ff_gl_bind_texture
    float wires;     // draws the edges of triangles this wide; 0: their faces
} ff_gl_style;

// Lines of a node's `visualize` that are drawn in place of its triangles.
typedef enum { FF_GL_NO_MARKS, FF_GL_MARK_WIRES, FF_GL_MARK_NORMALS } ff_gl_marks;

typedef struct {
    const char *fragment; // with shaders/gl/surface.vert.glsl
    const ff_defines *defines;
    ff_detail detail;
    uint32_t buckets;
    // May refuse a batch, and with it all of its kind. NULL: draw all of the buckets.
    bool (*admit)(const ff_batch *batch);
    // Sets a batch's state and uniforms once its program is current. May be NULL.
    void (*prepare)(const void *context, const ff_batch *batch);
    const void *context;
    GLenum depth_test; // 0: nearer surfaces pass
    bool both_sides;   // of every surface
    ff_gl_style style;
    ff_gl_marks marks;
} ff_gl_draw_desc;

// Draws into the bound target, with the depth test on meanwhile.
void ff_gl_draw(const ff_gl_viewport *viewport, ff_gl_draw_list *list, const ff_gl_draw_desc *desc);
