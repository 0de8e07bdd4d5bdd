// The materials that an OBJ file uses, and the files that define them.
#pragma once

#include "server/importer/formats/builder/phong.h"

// Starts as {import}.
typedef struct {
    ff_import *import;
    ff_map files;
    ff_map by_name;
    bool incomplete;              // a file is missing
    FF_ARRAY(ff_phong_use) slots; // in the order of first use
} ff_material_library;

// `names` is what follows "mtllib". A missing file is a warning.
bool ff_material_library_add(ff_material_library *library, ff_bytes names);
// Gives the slot of what follows "usemtl", which a later file may still define.
bool ff_material_library_use(ff_material_library *library, ff_bytes name, uint32_t *slot);
// Warns of the materials that are used and that the files, though all there, do not define.
void ff_material_library_check(const ff_material_library *library);
void ff_material_library_release(ff_material_library *library);
