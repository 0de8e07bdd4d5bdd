// The material libraries that an OBJ file names, gathered into one.
#pragma once

#include "server/importer/context/import.h"

typedef struct {
    ff_buffer text;
    ff_map seen; // the files in it
} ff_material_library;

// `names` is what follows "mtllib". A missing file is a warning.
bool ff_material_library_add(ff_material_library *library, ff_import *import, ff_bytes names);
void ff_material_library_release(ff_material_library *library);
