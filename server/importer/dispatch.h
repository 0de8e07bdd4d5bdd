// Decides what an upload is, and has it read.
#pragma once

#include "server/importer/context/import.h"

// If the upload is a zip, makes `import->file` the entry that the job names, or the only model.
bool ff_choose_file(ff_import *import);

// Reads `import->file` with the reader that its content calls for.
bool ff_read_file(ff_import *import);

// Whether the path's extension is a model format's.
bool ff_names_a_model(const char *path);
