// A shot's lamps on the device, listed by the cells of the view that they reach.
#pragma once

#include "renderer/gl/geometry/view_block.h"
#include "renderer/prepare/lights.h"

// Starts as {0}.
typedef struct {
    ff_light_grid grid;
    GLuint lamp_buffer, cell_buffer;
} ff_gl_lights;

// Binds them, and tells the view of the cells. `receivers` is around all that is lit.
void ff_gl_lights_update(ff_gl_lights *lights, ff_gl *gl, const ff_lamps *lamps,
                         const ff_projection *projection, const ff_box *receivers,
                         ff_view_block *view);
void ff_gl_lights_free(ff_gl_lights *lights, ff_gl *gl);
