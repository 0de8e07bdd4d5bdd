// What the passes draw from: the visible geometry, the views, the lights and their maps.
#pragma once

#include "renderer/gl/passes/contact.h"
#include "renderer/gl/passes/lights.h"
#include "renderer/gl/passes/shadows.h"
#include "renderer/gl/passes/sky_maps.h"
#include "renderer/gl/route.h"

// Shots with one route that wait to be drawn.
typedef struct {
    ff_gl_route route;
    uint32_t count;
    // Of the last. A batch is drawn later, when its stages may have changed.
    ff_effects effects;
    ff_effects_record effects_record;
    const ff_texture *background;
    ff_stage_environment environment;
    ff_projection projection;
} ff_gl_shots;

// What is found for each shot as it comes. The maps are kept for later ones.
typedef struct {
    const ff_prepared *prepared;
    const ff_gl_materials *materials;
    ff_gl_draw_list visible;
    ff_view_block views[FF_MAX_BATCHED_SHOTS];
    GLuint view_buffer, effects_buffer;
    ff_gl_lights lights;
    ff_gl_casters casters;
    ff_gl_shadows shadows;
    ff_gl_sky_maps sky_maps;
    ff_gl_contact contact;
} ff_gl_inputs;

void ff_gl_inputs_init(ff_gl_inputs *inputs, ff_gl *gl, const ff_prepared *prepared,
                       const ff_gl_materials *materials);

// Adds what the last shot sees and is lit by. Returns the triangles that culling left.
uint64_t ff_gl_gather(ff_gl *gl, const ff_gl_shots *shots, const ff_shot_setup *setup,
                      ff_gl_inputs *inputs);

// After a failure, no map can be trusted.
void ff_gl_inputs_forget_maps(ff_gl_inputs *inputs);
void ff_gl_inputs_free(ff_gl_inputs *inputs, ff_gl *gl);
