// Linear colours for work on the CPU, and the `color` output's bytes.
#pragma once

#include <stdint.h>

#include "protocol/base/maths.h"

typedef float ff_rgba __attribute__((vector_size(4 * sizeof(float))));

enum { FF_ALPHA = 3, FF_ENCODING_STEPS = 1 << 14 };

// Filled before main runs. The steps are fine enough for every byte to survive a round trip.
extern float ff_light_of_byte[UINT8_MAX + 1];
extern uint8_t ff_byte_of_light[FF_ENCODING_STEPS + 1];

static inline ff_rgba ff_rgba_of(const float values[4]) {
    return (ff_rgba){values[0], values[1], values[2], values[3]};
}

static inline ff_rgba ff_premultiply(ff_rgba color) {
    return color * (ff_rgba){color[FF_ALPHA], color[FF_ALPHA], color[FF_ALPHA], 1};
}

static inline ff_rgba ff_color_decode_opaque(const uint8_t bytes[3]) {
    return (ff_rgba){ff_light_of_byte[bytes[0]], ff_light_of_byte[bytes[1]],
                     ff_light_of_byte[bytes[2]], 1};
}

// From sRGB bytes with straight alpha to premultiplied light.
static inline ff_rgba ff_color_decode(const uint8_t bytes[4]) {
    return ff_color_decode_opaque(bytes) * (bytes[FF_ALPHA] * (1.0F / UINT8_MAX));
}

// The reverse.
static inline void ff_color_encode(ff_rgba light, uint8_t bytes[4]) {
    float alpha = light[FF_ALPHA];
    ff_rgba steps = light * (alpha > 0 ? FF_ENCODING_STEPS / alpha : 0) + 0.5F;
    for (int channel = 0; channel < FF_ALPHA; channel++) {
        bytes[channel] = ff_byte_of_light[(int)FF_CLAMP(steps[channel], 0, FF_ENCODING_STEPS)];
    }
    bytes[FF_ALPHA] = (uint8_t)(FF_CLAMP(alpha, 0, 1) * UINT8_MAX + 0.5F);
}

// Both are premultiplied.
static inline ff_rgba ff_color_over(ff_rgba front, ff_rgba back) {
    return front + back * (1 - front[FF_ALPHA]);
}
