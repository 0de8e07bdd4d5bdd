#include "renderer/views/reach.h"

enum {
    ANTIALIAS_PIXELS = 10, // the walk along an edge
    BLUR_PIXELS = 4        // of one pass of blurring or denoising
};

uint32_t ff_effects_reach(const ff_effects *effects, uint32_t layers) {
    bool color = layers & (FF_BIT(FF_LAYER_COLOR) | FF_BIT(FF_LAYER_HDR));
    uint32_t reach = 0;
    if ((layers & FF_BIT(FF_LAYER_OUTLINE)) || (color && effects->outline.enabled)) {
        reach += (uint32_t)ceilf(effects->outline.width) + 1;
    }
    if (color) {
        reach += effects->antialias == FF_ANTIALIAS_NONE ? 0 : ANTIALIAS_PIXELS;
        reach += effects->bloom.enabled ? BLUR_PIXELS * (effects->bloom.amount / 2 + 1) : 0;
        reach += effects->ambient_occlusion.enabled ? FF_MOST_CREASE_PIXELS + BLUR_PIXELS : 0;
        reach += effects->best && !effects->trace.enabled ? BLUR_PIXELS : 0;
    }
    // Even, so that tiles agree on the blocks of four pixels in which derivatives are taken.
    return reach + reach % 2;
}
