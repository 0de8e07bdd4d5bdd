// Reads the surfaces at some of a wave's hits, all of one look, into its group of pixels.
#pragma once

#include "renderer/trace/paths.h"

namespace ff_shading {

struct Hit {
    Path path; // its weight has been through the volume that it is in
    lane_array items;
    real distance;
    vec3 position;
    vec3 face;  // of the side that is seen
    real lift;  // off the face, beyond all rounding
    mask back;  // that side is the back
    mask casts; // shadows
    real setup;
    real density; // of aiming at this point as an emitter, a square metre
};

struct Hits {
    Hit vectors[FF_GROUP_PIXELS / FF_LANES];
};

void read_hits(ff_wave &wave, const ff_look &look, const ff_keyed *chosen, uint32_t count,
               Hits &hits);

} // namespace ff_shading
