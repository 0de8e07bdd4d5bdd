// Every number of an array that is accepted lies within its file.
#include "clients/cli/local/npy.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_npy_array array;
    ff_error error;
    bool accepted = ff_npy_read((ff_bytes){data, size}, &array, &error);
    for (size_t index = 0; accepted && index < array.count; index++) {
        ff_npy_number(&array, index);
    }
    return 0;
}
