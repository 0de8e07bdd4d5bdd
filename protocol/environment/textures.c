// The half-float textures that workers light from.
#include <stdlib.h>

#include "protocol/base/half.h"
#include "protocol/base/parallel.h"
#include "protocol/environment/environment.h"

typedef struct {
    const ff_panorama *from;
    uint16_t *to;
} narrowing;

static void narrow_row(void *context, size_t y) {
    const narrowing *job = context;
    size_t width = job->from->width;
    const float *from = job->from->texels + 3 * y * width;
    uint16_t *to = job->to + 4 * y * width;
    for (size_t x = 0; x < width; x++, from += 3, to += 4) {
        to[0] = ff_float_to_half(from[0]);
        to[1] = ff_float_to_half(from[1]);
        to[2] = ff_float_to_half(from[2]);
        to[3] = ff_float_to_half(1);
    }
}

static bool make_texture(const ff_panorama *image, ff_arena *arena, ff_texture *texture,
                         ff_error *error) {
    uint16_t *texels = FF_NEW(arena, uint16_t, (size_t)image->width * image->height * 4);
    if (!texels) {
        return ff_fail_memory(error);
    }
    ff_parallel_for(image->height, narrow_row, &(narrowing){image, texels});
    *texture = (ff_texture){.format = FF_TEXELS_RGBA16F,
                            .width = image->width,
                            .height = image->height,
                            .level_count = 1,
                            .least_alpha = UINT8_MAX,
                            .levels = {texels}};
    return true;
}

bool ff_environment_bake(ff_panorama *panorama, ff_arena *arena,
                         ff_texture textures[FF_ENVIRONMENT_TEXTURES], ff_error *error) {
    float *rgb = malloc((size_t)FF_ATLAS_SIZE * FF_ATLAS_SIZE * 3 * sizeof *rgb);
    if (!rgb) {
        return ff_fail_memory(error);
    }
    ff_panorama_spread_peaks(panorama, FF_HALF_MAX);
    bool done = ff_atlas_bake(panorama, FF_DEFAULT_ATLAS, rgb, error) &&
                make_texture(&(ff_panorama){FF_ATLAS_SIZE, FF_ATLAS_SIZE, rgb}, arena,
                             &textures[FF_ENVIRONMENT_ATLAS], error) &&
                make_texture(panorama, arena, &textures[FF_ENVIRONMENT_PANORAMA], error) &&
                ff_texture_prepare(&textures[FF_ENVIRONMENT_PANORAMA], arena, error);
    free(rgb);
    return done;
}
