// PLY meshes, point clouds and Gaussian splats.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/import_once.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_import_once(data, size, "model.ply");
    return 0;
}
