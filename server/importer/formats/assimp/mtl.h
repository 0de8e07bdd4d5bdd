// The material libraries that an OBJ file names, gathered into one.
#pragma once

#include "server/importer/context/import.h"

typedef struct {
    ff_buffer text;
    ff_map seen;       // the files in it
    ff_map materials;  // their names
    ff_map transforms; // for ff_material_library_transform
    bool incomplete;   // a file is missing
} ff_material_library;

// The coordinates at which a map is read are scale * uv + shift, with v upwards.
typedef struct {
    float shift[2], scale[2];
} ff_uv_transform;

// `names` is what follows "mtllib". A missing file is a warning.
bool ff_material_library_add(ff_material_library *library, ff_import *import, ff_bytes names);
// Warns if the library's files, though all there, do not define what follows "usemtl".
void ff_material_library_use(const ff_material_library *library, ff_import *import, ff_bytes name);
// What a map's -o and -s say, which Assimp drops. NULL if it has neither.
const ff_uv_transform *ff_material_library_transform(const ff_material_library *library,
                                                     const char *material, const char *path);
void ff_material_library_release(ff_material_library *library);
