// A stage's lights as shaders/lib/lights.glsl reads them.
#pragma once

#include "renderer/prepare/light_grid.h"
#include "renderer/gl/programs.h"
#include "renderer/simd/lighting.h"

struct ff_job;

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

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_lamp_record) lamps;
    FF_ARRAY(ff_light_volume) volumes;
    ff_light_grid grid;
    ff_table lamp_table, cell_table;
} ff_lights;

void ff_lights_free(ff_lights *lights, ff_gl *gl);

// Binds the lights and the environment, and adds their definitions.
void ff_lights_use(struct ff_job *job, ff_defines *defines);
// The same for shaders/lib/environment.glsl alone.
void ff_environment_use(struct ff_job *job, ff_defines *defines);
// Binds the environment's source image, which it must have.
void ff_panorama_use(struct ff_job *job);
