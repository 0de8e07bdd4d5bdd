// Finds the files on disk that belong to a model.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"

// Paths from the model's folder, spelled as on disk. They may begin with "../".
typedef FF_ARRAY(char *) ff_side_files;

// The result is sorted, and leaves out what is missing: the importer reports that. From outside
// the model's folder only images, buffers and material libraries are taken, so that a stranger's
// model cannot have any file it likes uploaded. Names live in `arena`.
bool ff_find_side_files(const char *model, ff_bytes content, ff_arena *arena, ff_side_files *files,
                        ff_error *error);

// Whether the folder has mesh.ply and textures/parameters.json.
bool ff_is_replica_folder(const char *folder);
