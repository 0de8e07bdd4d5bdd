// Finds the files on disk that belong to a model.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"

// Paths from the model's folder, spelled as on disk. They may begin with "../".
typedef FF_ARRAY(char *) ff_side_files;

// The folders whose files may be sent.
typedef struct {
    const char *home; // the model's, or the one that it was found in
    const char *root; // may be NULL
} ff_sendable;

#define FF_ROOT_ADVICE "--root DIR allows the files under DIR"

// Links are resolved first.
bool ff_is_sendable(ff_sendable sendable, const char *path);

// The result is sorted. It leaves out what is missing, which the importer reports, and, with a
// warning, what is not sendable. Even under the root, a path that leaves the model's folder must
// name an image, a buffer or a material library, or a robot's mesh. A robot may also send the files
// of its own package, and of those on ROS's search paths. Names live in `arena`.
bool ff_find_side_files(const char *model, ff_bytes content, ff_sendable sendable, ff_arena *arena,
                        ff_side_files *files, ff_error *error);

// Whether the folder has mesh.ply and textures/parameters.json.
bool ff_is_replica_folder(const char *folder);
