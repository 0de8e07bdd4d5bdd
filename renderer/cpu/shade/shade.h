// Shades a list of fragments, a material at a time, so that a rich material costs only its own
// pixels.
#pragma once

#include "renderer/cpu/raster/fragments.h"
#include "renderer/cpu/shade/interpolate.h"

// Lit colour is the first four channels. Unlit colour is the other four, and has its alpha in both.
enum { FF_UNLIT_CHANNEL = 4, FF_COLOR_CHANNELS = 8 };

typedef struct {
    const ff_visible *visible;
    const ff_lighting *lighting;
    const ff_sample_pattern *pattern;
    ff_shading_kind kind;
    float least_alpha; // for FF_SHADE_PRESENCE and FF_SHADE_CASTING
    bool wires;        // the fragments lie on lines
} ff_shading_request;

// One thread's working memory.
typedef struct ff_shader ff_shader;

// NULL if there is no memory. `tools` is for the lighting's `find_page`.
ff_shader *ff_shader_create(void *tools);
void ff_shader_destroy(ff_shader **shader);

// Sets the value of the list's nth fragment in channel c at `values`[c * `stride` + n], for the
// channels that its kind and its material have, and leaves the rest. False if there is no memory.
bool ff_shade(ff_shader *shader, const ff_shading_request *request, const ff_fragments *list,
              float *values, size_t stride);

// Room for the numbers of all of a lighting's lamps; NULL if there is no memory.
uint32_t *ff_shader_lamps(ff_shader *shader, const ff_lighting *lighting);

// Fragments at `offset` from their pixels' centres, each of which stands for 1 / `samples` of it.
ff_sample_pattern ff_pattern_of_one(ff_float2 offset, uint32_t samples);
// Fragments that stand for some of four such samples, and are shaded at the mean of those.
ff_sample_pattern ff_pattern_of_four(const ff_float2 offsets[4], uint32_t samples);
