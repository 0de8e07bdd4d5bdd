// A kind of file that can be uploaded. server/importer/dispatch.c lists them all.
#pragma once

#include "server/importer/context/import.h"

typedef struct {
    const char *name; // for messages
    // Such as "glb gltf". They mark a zip's entry as a model, and they choose the format when no
    // format recognises the content.
    const char *extensions;
    bool is_model;
    bool (*recognises)(ff_bytes content); // cheap, and safe on any bytes; may be NULL
    bool (*read)(ff_import *import);      // reads `import->file`
} ff_file_format;
