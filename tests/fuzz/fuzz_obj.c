// OBJ files with their materials and textures.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/import_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"model.obj", "paint.mtl", "paint.png", "mask.png", NULL};
    ff_import_folder(data, size, names);
    return 0;
}
