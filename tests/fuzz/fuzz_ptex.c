// Replica's PTex folders.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/import_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"mesh.ply",
                                        "textures/parameters.json",
                                        "habitat/sorted_faces.bin",
                                        "textures/0-color-ptex.rgb",
                                        "textures/0-color-ptex.dxt1",
                                        "textures/0-color-ptex.hdr",
                                        "textures/1-color-ptex.rgb",
                                        NULL};
    ff_import_folder(data, size, names);
    return 0;
}
