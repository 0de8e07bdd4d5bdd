#include "protocol/environment/environment.h"

void ff_rgbp_encode(const float *rgb, size_t count, uint8_t *rgbp) {
    for (size_t i = 0; i < count; i++, rgb += 3, rgbp += 4) {
        float peak = sqrtf(fmaxf(rgb[0], fmaxf(rgb[1], rgb[2])));
        float alpha = ceilf(255 * (8 - FF_CLAMP(peak, 1.0F, 8.0F)) / 7);
        float range = 8 - 7 * alpha / 255;
        for (int channel = 0; channel < 3; channel++) {
            rgbp[channel] = (uint8_t)lrintf(255 * fminf(sqrtf(rgb[channel]) / range, 1));
        }
        rgbp[3] = (uint8_t)alpha;
    }
}
