// The kinds of upload other than glTF and ordinary images.
#pragma once

#include "server/importer/context/format.h"

// ff_format_ply also reads a Replica folder, when its file is that folder's mesh.ply.
extern const ff_file_format ff_format_ply, ff_format_obj, ff_format_stl, ff_format_fbx,
    ff_format_collada, ff_format_3mf, ff_format_environment, ff_format_font;
// Gaussian splats, which ff_format_ply also reads.
extern const ff_file_format ff_format_splat, ff_format_spz;

// The jobs of these names in server/import_job.h. Each reads `import->file`. The first two are
// readers; the last two append a PNG file to `png`.
bool ff_read_panorama(ff_import *import);
bool ff_read_text(ff_import *import, const char *text);
bool ff_export_atlas(ff_import *import, ff_buffer *png);
bool ff_export_skybox(ff_import *import, ff_buffer *png);
