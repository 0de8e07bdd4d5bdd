#include "renderer/cpu/draw/overview.h"

#include <string.h>

// Layers lose a level at each doubling of their number, so that all take at most three times what
// the nearest does.
static bool keep(ff_overview *overview, int32_t layer, const ff_texture *backdrop) {
    enum { OVERREAD_TEXELS = 16 }; // by a sampler's vectors
    if (overview->count == 0) {
        overview->backdrops = FF_NEW(&overview->arena, ff_texture, (size_t)layer + 1);
        if (!overview->backdrops) {
            return false;
        }
        overview->count = layer + 1;
    }
    const uint32_t lost = FF_MIN((uint32_t)ilogb(FF_MAX(layer, 1)), backdrop->level_count - 1);
    ff_texture *kept = &overview->backdrops[layer];
    *kept = (ff_texture){backdrop->format, FF_MAX(backdrop->width >> lost, 1),
                         FF_MAX(backdrop->height >> lost, 1), backdrop->level_count - lost};
    const size_t texel_size = ff_texel_size(kept->format);
    size_t starts[FF_MAX_LEVELS + 1] = {0};
    for (uint32_t level = 0; level < kept->level_count; level++) {
        starts[level + 1] = starts[level] + texel_size * FF_MAX(kept->width >> level, 1) *
                                                FF_MAX(kept->height >> level, 1);
    }
    char *texels = ff_arena_array(
        &overview->arena, starts[kept->level_count] / texel_size + OVERREAD_TEXELS, texel_size);
    for (uint32_t level = 0; texels && level < kept->level_count; level++) {
        kept->levels[level] = memcpy(texels + starts[level], backdrop->levels[lost + level],
                                     starts[level + 1] - starts[level]);
    }
    return texels != NULL;
}

static void aim(const ff_frustum *whole, const ff_texture *kept, const ff_frustum *tile,
                ff_far_backdrop *far) {
    const double across = whole->fx / tile->fx;
    const double down = whole->fy / tile->fy;
    ff_sampler_start(&far->sampler, kept, &FF_CLAMPED_SAMPLING);
    far->scale = (ff_float2){(float)(across * tile->width / whole->width),
                             (float)(down * tile->height / whole->height)};
    far->offset = (ff_float2){(float)((whole->cx + 0.5 - (tile->cx + 0.5) * across) / whole->width),
                              (float)((whole->cy + 0.5 - (tile->cy + 0.5) * down) / whole->height)};
    far->first_level = (float)log2(whole->width / (across * kept->width));
    far->reach = FF_NEAR_REFRACTION_PIXELS;
}

bool ff_use_overview(ff_overview *overview, int32_t layer, const ff_texture *backdrop,
                     const ff_frustum *frustum, ff_far_backdrop *far) {
    if (overview && !overview->is_filled) {
        return keep(overview, layer, backdrop);
    }
    // A tile may find layers that are too small for the overview.
    if (overview && overview->count > 0) {
        aim(&overview->frustum, &overview->backdrops[FF_MIN(layer, overview->count - 1)], frustum,
            far);
    }
    return true;
}
