// 3MF packages.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/import_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"_rels/.rels", "3D/Top.model", "3D/o.model", "p.png", NULL};
    ff_import_folder(data, size, names);
    return 0;
}
