// Two 16-bit numbers in each lane, which halves the work where that is fine enough.
#pragma once

#include "renderer/cpu/lanes/lanes.h"

typedef uint16_t short_pairs __attribute__((vector_size(4 * FF_LANES)));

// The products over 65536, rounded down.
FF_INLINE short_pairs high_products(short_pairs a, short_pairs b) {
#ifdef __x86_64__
    return (short_pairs)X86(mulhi_epu16)((x86_ints)a, (x86_ints)b);
#else
    return vuzp2q_u16(vreinterpretq_u16_u32(vmull_u16(vget_low_u16(a), vget_low_u16(b))),
                      vreinterpretq_u16_u32(vmull_high_u16(a, b)));
#endif
}

// The sum of each lane's two products, of numbers below 32768.
FF_INLINE ints summed_products(short_pairs a, short_pairs b) {
#ifdef __x86_64__
    return (ints)X86(madd_epi16)((x86_ints)a, (x86_ints)b);
#else
    return (ints)vpaddq_u32(vmull_u16(vget_low_u16(a), vget_low_u16(b)), vmull_high_u16(a, b));
#endif
}
