// Packs. An input gets the current version and a true checksum, so that its fields are reached.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "protocol/pack.h"
#include "server/importer/bounds.h"
#include "tests/fuzz/fuzz.h"

static void seal(uint8_t *file, size_t size) {
    uint64_t version = FF_PACK_VERSION;
    if (size >= 3 * sizeof(uint64_t)) {
        memcpy(file + sizeof(uint64_t), &version, sizeof version);
        uint64_t checksum = XXH3_64bits(file, size - sizeof checksum);
        memcpy(file + size - sizeof checksum, &checksum, sizeof checksum);
    }
}

// Measuring follows the nodes, skins, targets and indices as a worker does; writing reads every
// array to its end.
static void use(const ff_pack *pack) {
    ff_error error;
    ff_box bounds;
    int copy = memfd_create("pack", MFD_CLOEXEC);
    if (!ff_measure_bounds(pack, &bounds, &error) || !ff_pack_write(pack, copy, &error)) {
        abort();
    }
    close(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *file = malloc(size ? size : 1);
    if (!file) {
        return 0;
    }
    seal(memcpy(file, data, size), size);
    ff_arena arena = {0};
    ff_error error;
    ff_pack pack;
    if (ff_pack_open((ff_bytes){file, size}, &arena, &pack, &error)) {
        use(&pack);
    }
    ff_arena_free(&arena);
    free(file);
    return 0;
}
