// Logarithms, powers and angles in each lane, from polynomials.
#pragma once

#include "renderer/cpu/lanes/lanes.h"

// Of a positive, normal number; good to 2e-7 of the result, or of 1 if that is more.
FF_INLINE floats logarithm2(floats value) {
    const int32_t root_half = 0x3F3504F3;
    const ints exponent = (ints)((words)value - root_half) >> 23;
    const floats rest = (floats)((words)value - (words)shifted_left(exponent, 23));
    const floats ratio = (rest - 1) / (rest + 1);
    const floats squared = ratio * ratio;
    const floats series =
        ((0.43425594F * squared + 0.57658454F) * squared + 0.96180076F) * squared + 2.88539007F;
    return series * ratio + to_floats(exponent);
}

// Good to 0.008, and exact at powers of two.
FF_INLINE floats rough_logarithm2(floats value) {
    const floats rest = (floats)(((ints)value & 0x7FFFFF) | 0x3F800000) - 1;
    return to_floats(((ints)value >> 23) - 127) + rest + rest * (1 - rest) * 0.346F;
}

// Good to 3e-7 of the result, and 0 below 2^-100, so that its products are not subnormal.
FF_INLINE floats power_of_two(floats exponent) {
    const ints tiny = exponent < -100;
    exponent = between(exponent, -100, 127);
    const ints whole = rounded(exponent);
    const floats x = exponent - to_floats(whole);
    const floats high =
        ((1.5403530e-4F * x + 1.3333558e-3F) * x + 9.6181291e-3F) * x + 5.5504109e-2F;
    const floats series = ((high * x + 0.24022651F) * x + 0.69314718F) * x + 1;
    return only(~tiny, series * (floats)shifted_left(whole + 127, 23));
}

// Of an angle in whole turns; good to 4e-6.
FF_INLINE floats sine_of_turns(floats turns) {
    turns -= floored(turns + 0.5F);
    const floats x = signed_by(0.25F - magnitude(0.25F - magnitude(turns)), turns) * 6.2831853F;
    const floats squared = x * x;
    const floats high = (2.7557319e-6F * squared - 1.9841270e-4F) * squared + 8.3333333e-3F;
    return ((high * squared - 0.16666667F) * squared + 1) * x;
}

// atan2, in half turns; good to 1e-5.
FF_INLINE floats half_turns_to(floats y, floats x) {
    const floats ratio =
        least(magnitude(x), magnitude(y)) / most(most(magnitude(x), magnitude(y)), all(1e-20F));
    const floats squared = ratio * ratio;
    floats angle = squared * 0.00663531F - 0.02710521F;
    angle = ((angle * squared + 0.05734834F) * squared - 0.10513929F) * squared + 0.31826736F;
    angle *= ratio;
    angle = choose(magnitude(x) >= magnitude(y), angle, 0.5F - angle);
    return signed_by(choose(x >= 0, angle, 1 - angle), y);
}
