// The passes, in the order in which they run.
#pragma once

#include "renderer/passes/job.h"

#define FF_PASSES(X)                                                                               \
    X(cull)                                                                                        \
    X(lights)                                                                                      \
    X(shadows)                                                                                     \
    X(sky_maps)                                                                                    \
    X(contact)                                                                                     \
    X(data)                                                                                        \
    X(raster_data)                                                                                 \
    X(ink)                                                                                         \
    X(occlusion)                                                                                   \
    X(jitter)                                                                                      \
    X(clear)                                                                                       \
    X(gbuffer)                                                                                     \
    X(raster_color)                                                                                \
    X(lighting)                                                                                    \
    X(forward)                                                                                     \
    X(sky)                                                                                         \
    X(ground)                                                                                      \
    X(wireframe)                                                                                   \
    X(translucent)                                                                                 \
    X(visualize)                                                                                   \
    X(outline)                                                                                     \
    X(accumulate)                                                                                  \
    X(bloom)                                                                                       \
    X(radiance)                                                                                    \
    X(resolve)                                                                                     \
    X(antialias)

#define FF_DECLARE_PASS(name) extern const ff_pass ff_pass_##name;
FF_PASSES(FF_DECLARE_PASS)
#undef FF_DECLARE_PASS

// Sets the job's `needed`, and returns a bit for each pass that has to run.
uint64_t ff_sequence_choose(ff_job *job);
void ff_sequence_run(ff_job *job, uint64_t chosen, ff_phase phase);
