// The parts of ff_import_finish. Private to ff_import.
#pragma once

#include "server/importer/context/import.h"

// Decodes the images, makes their mip levels, and points the materials at `import->pack`'s.
bool ff_import_finish_textures(ff_import *import);
void ff_import_release_textures(ff_import *import);

// Makes every name that the stored description lists lead to something.
bool ff_import_keep_names(ff_import *import);

// Checks, repairs and clusters the meshes.
bool ff_import_finish_meshes(ff_import *import);
