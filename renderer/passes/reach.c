#include "renderer/passes/reach.h"

enum {
    ANTIALIAS_PIXELS = 10, // the walk of shaders/antialias.frag.glsl
    BLUR_PIXELS = 4,       // of one pass of shaders/blur.frag.glsl, and of creases_blur.frag.glsl
    MOST_CREASE_PIXELS = 256
};

uint32_t ff_crease_pixels(const ff_ambient_occlusion *settings, const ff_frustum *whole) {
    uint32_t side = FF_MIN(whole->width, whole->height);
    return FF_CLAMP(side / (settings->radius.given ? 4 : 10), 2, MOST_CREASE_PIXELS);
}

uint32_t ff_pipeline_reach(const ff_effects *effects, const ff_frustum *whole) {
    uint32_t reach = 1 + (uint32_t)ceilf(effects->outline.width);
    if (effects->ambient_occlusion.enabled) {
        reach += ff_crease_pixels(&effects->ambient_occlusion, whole) + BLUR_PIXELS;
    }
    if (effects->bloom.enabled) {
        reach += (effects->bloom.amount + 1) / 2 * BLUR_PIXELS;
    }
    return reach + (effects->antialias == FF_ANTIALIAS_FAST ? ANTIALIAS_PIXELS : 0);
}
