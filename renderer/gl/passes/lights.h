// The waiting shots' lamps, listed by the cells of each view that they reach.
#pragma once

#include "renderer/gl/geometry/view_block.h"
#include "renderer/prepare/lights.h"

// Starts as {0}.
typedef struct {
    ff_light_grid grid;
    ff_buffer lamps, cells;
    GLuint lamp_buffer, cell_buffer;
} ff_gl_lights;

// Whether another shot's may join them.
bool ff_gl_lights_have_room(const ff_gl_lights *lights);
// Adds a shot's, and tells its view of them. `receivers` is around all that is lit.
void ff_gl_lights_add(ff_gl_lights *lights, ff_gl *gl, const ff_lamps *lamps,
                      const ff_projection *projection, const ff_box *receivers,
                      ff_view_block *view);
// For the waiting shots' passes. The next shot starts a new batch.
void ff_gl_lights_bind(ff_gl_lights *lights, ff_gl *gl);
void ff_gl_lights_forget(ff_gl_lights *lights);
void ff_gl_lights_free(ff_gl_lights *lights, ff_gl *gl);
