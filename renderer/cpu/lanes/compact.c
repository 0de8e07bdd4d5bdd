#include "renderer/cpu/lanes/compact.h"

#define PLACE(bits, lane)                                                                          \
    ((uint64_t)((bits) >> (lane)&1) * (lane)                                                       \
     << 8 * __builtin_popcount((bits) & ((1 << (lane)) - 1)))
#define ONE(bits)                                                                                  \
    (PLACE(bits, 1) | PLACE(bits, 2) | PLACE(bits, 3) | PLACE(bits, 4) | PLACE(bits, 5) |          \
     PLACE(bits, 6) | PLACE(bits, 7))
#define FOUR(bits) ONE(bits), ONE((bits) + 1), ONE((bits) + 2), ONE((bits) + 3)
#define SIXTEEN(bits) FOUR(bits), FOUR((bits) + 4), FOUR((bits) + 8), FOUR((bits) + 12)
#define SIXTY_FOUR(bits)                                                                           \
    SIXTEEN(bits), SIXTEEN((bits) + 16), SIXTEEN((bits) + 32), SIXTEEN((bits) + 48)

const uint64_t ff_set_lanes[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128),
                                    SIXTY_FOUR(192)};
