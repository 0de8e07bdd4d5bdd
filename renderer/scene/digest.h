// Running 128-bit hashes, wide enough to stand for what was hashed. They differ between processes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Starts as {0}.
typedef struct {
    uint64_t low, high;
} ff_digest;

void ff_digest_bytes(ff_digest *digest, const void *data, size_t size);
// NULL differs from every text.
void ff_digest_text(ff_digest *digest, const char *text);
void ff_digest_number(ff_digest *digest, double number);

// For a variable that has no padding, and for an FF_LIST of such.
#define ff_digest_value(digest, value) ff_digest_bytes(digest, &(value), sizeof(value))
#define ff_digest_list(digest, list)                                                               \
    ff_digest_bytes(digest, (list).items, (list).count * sizeof *(list).items)

static inline bool ff_digest_equal(ff_digest a, ff_digest b) {
    return a.low == b.low && a.high == b.high;
}
