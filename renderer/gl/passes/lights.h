// A stage's lights as shaders/gl/lib/lights.glsl reads them.
#pragma once

#include "renderer/gl/geometry/view_block.h"
#include "renderer/prepare/light_grid.h"

// What the shaders are specialised by. It has no padding.
typedef struct {
    uint32_t suns;       // directional lights in the view's uniforms
    uint32_t lamps;      // all other lights
    uint32_t bounded;    // some lamps have a range or a cone, and are listed by cell
    uint32_t shapes;     // some are more than inverse-square point lights
    uint32_t setups;     // not every light reaches every object
    uint32_t on_objects; // some are relative to the object
    uint32_t shadows;    // lights that cast them
} ff_light_summary;

ff_light_summary ff_lights_summarise(const ff_stage *stage);

// Five texels of the table.
typedef struct {
    float position[3], inverse_range_squared;
    float color[3], setup;
    float to_light[3], shadow;
    float falloff[3], directional;
    float cone_scale, cone_offset, cone_squared, on_object;
} ff_lamp_record;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_lamp_record) lamps;
    FF_ARRAY(ff_light_volume) volumes;
    ff_light_grid grid;
    ff_table lamp_table, cell_table;
} ff_gl_lights;

// Fills the tables and the view's suns. `receivers` is around all that is lit.
void ff_gl_lights_update(ff_gl_lights *lights, ff_gl *gl, const ff_stage *stage,
                         const ff_projection *projection, const ff_box *receivers,
                         ff_view_block *view);
void ff_gl_lights_free(ff_gl_lights *lights, ff_gl *gl);
