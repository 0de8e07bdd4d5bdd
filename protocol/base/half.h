// IEEE 754 half-precision floats.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define FF_HALF_MAX 65504.0F

// Infinities and NaN come out as finite values of 65536 or more.
static inline float ff_half_to_float(uint16_t half) {
    uint32_t bits = (uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7fff) << 13;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F; // moves the exponent's bias, and normalises subnormals
}

// Rounds to nearest, and saturates: the result is always finite.
static inline uint16_t ff_float_to_half(float value) {
    float magnitude = fabsf(value) < FF_HALF_MAX ? fabsf(value) : FF_HALF_MAX;
    magnitude *= 0x1p-112F;
    uint32_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    bits += 0xfff + (bits >> 13 & 1);
    return (uint16_t)(bits >> 13 | (signbit(value) ? 0x8000 : 0));
}
