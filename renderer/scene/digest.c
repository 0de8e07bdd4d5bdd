#include "renderer/scene/digest.h"

#include <xxhash.h>

#include "protocol/base/map.h"

void ff_digest_bytes(ff_digest *digest, const void *data, size_t size) {
    uint64_t seed = ff_hash(digest, sizeof *digest);
    XXH128_hash_t added = XXH3_128bits_withSeed(data, size, seed);
    *digest = (ff_digest){added.low64 ^ digest->high, added.high64};
}

void ff_digest_text(ff_digest *digest, const char *text) {
    ff_digest_bytes(digest, text, text ? strlen(text) + 1 : 0);
}

void ff_digest_number(ff_digest *digest, double number) {
    ff_digest_value(digest, number);
}
