// All that the paths of one shot read. Its space has the world's axes and the rays' origin. For C
// and C++.
#pragma once

#include "renderer/rays/cast.h"
#include "renderer/trace/emitters.h"
#include "renderer/trace/sky_table.h"

typedef struct {
    ff_float4 to_rays[3];
    float near, far;
    float aperture, focus;  // a radius, and a depth
    bool radial;            // that is a distance
    int32_t first_pixel[2]; // where the shot lies in its whole picture
} ff_traced_camera;

// Lamps of which each point of a path takes one. A lamp's `shadow` is 0 if it casts any.
typedef FF_LIST(ff_lamp_record) ff_lamp_set;

typedef struct {
    ff_trace settings;
    ff_lighting lighting; // without lamps
    ff_traced_camera camera;
    const ff_ray_scene *rays;
    const ff_traced_items *items;
    const ff_emitters *emitters;
    const ff_sky_table *sky;
    ff_lamp_set suns, lamps;
    const ff_stage *stage;
    ff_vec3 origin;   // in the world
    bool shows_sky;   // the environment is the background
    ff_float4 ground; // with FF_GROUND, the plane that gives the height over it
} ff_tracing;
