#include "server/worker/mappings.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "server/system/io.h"

void ff_mapping_drop(ff_mapping *mapping) {
    if (mapping && mapping->memory) {
        munmap(mapping->memory, mapping->size);
        *mapping = (ff_mapping){0};
    }
}

static bool replace(ff_mapping *mapping, int descriptor, ff_error *error) {
    struct stat facts;
    bool mapped = fstat(descriptor, &facts) == 0;
    if (mapped && !(mapping->memory && mapping->file == facts.st_ino)) {
        ff_mapping_drop(mapping);
        void *memory = mmap(NULL, facts.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        mapped = memory != MAP_FAILED;
        *mapping = (ff_mapping){mapped ? memory : NULL, (size_t)facts.st_size, facts.st_ino};
    }
    ff_close(&descriptor);
    return mapped || ff_fail_errno(error, "cannot map the memory for frames");
}

bool ff_mappings_add_block(ff_mappings *mappings, uint32_t id, int descriptor, ff_error *error) {
    if (!ff_array_reserve(&mappings->blocks, (size_t)id + 1)) {
        ff_close(&descriptor);
        return ff_fail_memory(error);
    }
    while (mappings->blocks.count <= id) {
        mappings->blocks.items[mappings->blocks.count++] = (ff_mapping){0};
    }
    return replace(&mappings->blocks.items[id], descriptor, error);
}

bool ff_mappings_lend(ff_mappings *mappings, int descriptor, ff_error *error) {
    return replace(&mappings->lent, descriptor, error);
}

ff_mapping *ff_mappings_find_block(const ff_mappings *mappings, uint32_t id) {
    bool mapped = id < mappings->blocks.count && mappings->blocks.items[id].memory;
    return mapped ? &mappings->blocks.items[id] : NULL;
}

void ff_mappings_free(ff_mappings *mappings) {
    for (size_t id = 0; id < mappings->blocks.count; id++) {
        ff_mapping_drop(&mappings->blocks.items[id]);
    }
    ff_mapping_drop(&mappings->lent);
    free(mappings->blocks.items);
    *mappings = (ff_mappings){0};
}
