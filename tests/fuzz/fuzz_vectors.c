// Any bytes as a list of vectors. No file holds more of them than its size allows.
#include <stdlib.h>

#include "clients/cli/commands/vectors.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_vectors vectors = {0};
    ff_error error;
    if (ff_vectors_parse((ff_bytes){data, size}, &vectors, &error) &&
        (vectors.count == 0 || vectors.count > size / 5)) {
        abort();
    }
    free(vectors.items);
    return 0;
}
