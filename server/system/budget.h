// The rule of the memory budgets that all clients share.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FF_UNREFUSED_BYTES = 64 << 10 };

// Whether an item of `size` bytes may join the bytes of the `others`. One that is small or alone
// always may, so that a full budget stops no light call and no size is refused for ever.
static inline bool ff_budget_admits(uint64_t size, uint64_t others, uint64_t limit) {
    return size <= FF_UNREFUSED_BYTES || others == 0 || others + size <= limit;
}
