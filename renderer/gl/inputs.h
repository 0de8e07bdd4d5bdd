// What the passes draw from: the scene, the views, the lights and their maps. They are gathered
// shot by shot, at a cost that does not grow with the scene, and sent to the device together.
#pragma once

#include "renderer/gl/passes/contact.h"
#include "renderer/gl/passes/lights.h"
#include "renderer/gl/passes/shadows.h"
#include "renderer/gl/passes/sky_maps.h"
#include "renderer/gl/passes/splats.h"
#include "renderer/gl/route.h"

// Shots that wait to be drawn, and all that they must agree in. By the time they are drawn, their
// stages may have changed.
typedef struct {
    ff_gl_route route;
    const ff_texture *background;
    ff_stage_environment environment; // only its images count
    uint32_t count, most;
    ff_projection projections[FF_MAX_BATCHED_SHOTS]; // with one `nothing`
} ff_gl_shots;

typedef struct {
    const ff_prepared *prepared;
    ff_gl_scene scene;
    ff_gl_draw_list visible;
    ff_view_block views[FF_MAX_BATCHED_SHOTS];
    GLuint view_buffer;
    GLuint tallies; // an ff_gl_tally for each shot
    ff_gl_lights lights;
    ff_gl_casters casters;
    ff_gl_shadows shadows;
    ff_gl_sky_maps sky_maps;
    ff_gl_contact contact;
    const ff_seen_splats *seen_splats; // of the latest shot
    ff_gl_splats splats;
} ff_gl_inputs;

void ff_gl_inputs_init(ff_gl_inputs *inputs, ff_gl *gl, const ff_prepared *prepared);

// Adds a shot of the prepared stage to `shots`. False, with nothing done, if there are some and
// they must be drawn first.
bool ff_gl_gather(ff_gl *gl, ff_gl_shots *shots, const ff_shot_setup *setup,
                  const ff_projection *projection, ff_gl_inputs *inputs);
// Draws the maps, culls the scene, and binds the views and the lights.
void ff_gl_send(ff_gl *gl, const ff_gl_shots *shots, ff_gl_inputs *inputs);

// After a failure, nothing that was gathered or kept can be trusted.
void ff_gl_inputs_forget(ff_gl_inputs *inputs);
void ff_gl_inputs_free(ff_gl_inputs *inputs, ff_gl *gl);
