// What the cpu back end needs to draw a view, beside its planes. The renderer cuts a view into
// tiles by this, and the daemon keeps the views in flight to a budget.
#pragma once

#include "protocol/view.h"

// A view that would need more than the first is drawn in tiles that need the second.
enum { FF_MOST_WORKING_BYTES = 400 << 20, FF_TILE_WORKING_BYTES = 256 << 20 };

// What all the threads that blur a view for depth of field take together, at most.
enum { FF_DEFOCUS_SCRATCH_BYTES = 96 << 20 };

static inline uint32_t ff_working_bytes_a_pixel(const ff_effects *effects, bool has_color) {
    enum { SURFACES = 16, SMOOTHING = 8, SAMPLES = 32, RELIEF = 24, CREASES = 8, SUMS = 32 };
    enum { GLOW = 24, SKY = 64, FILM = 144 };
    const bool has_relief = effects->outline.enabled || effects->ambient_occlusion.enabled;
    if (!has_color) {
        return SURFACES + (has_relief ? RELIEF : 0);
    }
    const bool best = effects->best && !effects->trace.enabled;
    return SURFACES + (effects->antialias > FF_ANTIALIAS_FAST ? SAMPLES : SMOOTHING) +
           (has_relief || best ? RELIEF : 0) + (effects->ambient_occlusion.enabled ? CREASES : 0) +
           (effects->bloom.enabled || effects->antialias > FF_ANTIALIAS_HIGH ? SUMS : 0) +
           (effects->bloom.enabled ? GLOW : 0) + (best ? SKY : 0) +
           (effects->trace.enabled ? FILM : 0);
}
