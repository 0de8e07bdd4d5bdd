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

// What rasterised glass adds: the canvases that wait for each other, with unlit colour, and the
// backdrop.
static inline uint32_t ff_glass_bytes_a_pixel(const ff_effects *effects) {
    enum { SAMPLE = 32, BACKDROP = 11 };
    return (effects->antialias > FF_ANTIALIAS_FAST ? 4 : 1) * SAMPLE + BACKDROP;
}

// Tiles soften what rasterised glass shows, so a picture of an ordinary size may take up to half
// of the daemon's budget for views to be drawn whole. This is what it takes; 0 if it needs tiles.
static inline uint64_t ff_whole_glass_bytes(const ff_effects *effects, uint64_t pixels,
                                            uint64_t view_memory) {
    enum { ORDINARY_PIXELS = 4096 * 2304 };
    const uint64_t bytes =
        pixels * (ff_working_bytes_a_pixel(effects, true) + ff_glass_bytes_a_pixel(effects));
    const bool has_room =
        bytes <= FF_MOST_WORKING_BYTES || (pixels <= ORDINARY_PIXELS && bytes <= view_memory / 2);
    return has_room ? bytes : 0;
}
