// URDF files with their meshes.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/import_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"arm/urdf/arm.urdf", "arm/meshes/hand.obj",
                                        "arm/meshes/hand.mtl", "arm/meshes/tool.stl", NULL};
    ff_import_folder(data, size, names);
    return 0;
}
