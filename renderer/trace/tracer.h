// A path tracer: it fills a film with the light of one shot. One thread calls it.
#pragma once

#include "renderer/backend.h"
#include "renderer/prepare/prepared.h"
#include "renderer/rays/scene.h"
#include "renderer/trace/crew.h"
#include "renderer/trace/emitters.h"
#include "renderer/trace/film.h"
#include "renderer/trace/sky_table.h"

// What it keeps from shot to shot. Starts as {0}, which costs nothing.
typedef struct {
    ff_ray_scene rays;
    uint64_t revision; // of the stage that the next two are for; 0 if they are for none
    ff_vec3 origin;
    ff_traced_items items;
    ff_emitters emitters;
    const ff_texture *sky_source;
    ff_sky_table sky;
} ff_tracer;

typedef struct {
    const ff_shot *shot;
    const ff_prepared *prepared; // of its stage
    const ff_lighting *lighting; // as the rasteriser has it
    ff_crew crew;
} ff_trace_job;

// The film is the caller's to free, even after a failure.
bool ff_trace_shot(ff_tracer *tracer, const ff_trace_job *job, ff_film *film, ff_error *error);
// Call this before a mesh or a texture is changed or freed.
void ff_tracer_forget(ff_tracer *tracer, const void *mesh_or_texture);
void ff_tracer_free(ff_tracer *tracer);
