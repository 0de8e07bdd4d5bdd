// Packs. Their layout changes, so no input holds one: it names a sample model by its first byte,
// and the rest are changes to that model's pack, of three bytes each. The result gets a true
// checksum, so that its fields are reached.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "protocol/base/embedded.h"
#include "protocol/pack.h"
#include "server/importer/bounds.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/import_once.h"

enum { MOST_SAMPLES = 32, CHANGE_SIZE = 3 };

extern const ff_embedded ff_pack_samples[];

static const ff_buffer *sample_pack(uint8_t choice) {
    static ff_buffer packs[MOST_SAMPLES];
    static size_t count;
    for (; count < MOST_SAMPLES && ff_pack_samples[count].name; count++) {
        ff_import_to_pack(ff_pack_samples[count].bytes, ff_pack_samples[count].name, &packs[count]);
    }
    return &packs[choice % FF_MAX(count, 1)];
}

static void seal(uint8_t *file, size_t size) {
    uint64_t checksum = XXH3_64bits(file, size - sizeof checksum);
    memcpy(file + size - sizeof checksum, &checksum, sizeof checksum);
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t data_size) {
    const ff_buffer *sample = sample_pack(data_size ? data[0] : 0);
    // Two bytes are a place and the third its value. With two left over, the pack ends there.
    size_t size = sample->size;
    if (data_size >= CHANGE_SIZE && data_size % CHANGE_SIZE == 0) {
        size_t place = (data[data_size - 2] | (size_t)data[data_size - 1] << 8) % size;
        size = FF_MAX(place, sizeof(uint64_t));
    }
    uint8_t *file = malloc(size);
    if (!file) {
        return 0;
    }
    memcpy(file, sample->data, size);
    for (size_t at = 1; at + CHANGE_SIZE <= data_size; at += CHANGE_SIZE) {
        file[(data[at] | (size_t)data[at + 1] << 8) % size] = data[at + 2];
    }
    seal(file, size);
    ff_arena arena = {0};
    ff_error error;
    ff_pack pack;
    if (ff_pack_open((ff_bytes){file, size}, &arena, &pack, &error)) {
        use(&pack);
    } else if (data_size < CHANGE_SIZE) {
        abort(); // nothing was changed
    }
    ff_arena_free(&arena);
    free(file);
    return 0;
}
