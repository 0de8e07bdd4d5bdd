// Any bytes as each kind of model, scanned by the client for the names of side files.
#include <stdlib.h>

#include "clients/cli/bundle/references.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_bytes content = {data, size};
    ff_scan_kind_of("model", content);
    for (ff_scan_kind kind = 0; kind < FF_SCAN_KIND_COUNT; kind++) {
        ff_references found = {0};
        ff_scan_references(kind, content, &found);
        free(found.names.items);
        ff_arena_free(&found.arena);
    }
    return 0;
}
