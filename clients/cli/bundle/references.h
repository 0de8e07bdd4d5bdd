// Finds the names of the side files that a model or a material library mentions. It only scans:
// whether the model is sound is for the importer to say.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"

typedef enum {
    FF_SCAN_NOTHING,
    FF_SCAN_GLTF,
    FF_SCAN_OBJ,
    FF_SCAN_MTL,
    FF_SCAN_COLLADA,
    FF_SCAN_FBX,
    FF_SCAN_PLY,
    FF_SCAN_URDF,
    FF_SCAN_KIND_COUNT
} ff_scan_kind;

// By the file's first bytes, else by its extension.
ff_scan_kind ff_scan_kind_of(const char *path, ff_bytes content);

// Names as they are written in the file. Starts as {0}; free `names.items` and the arena.
typedef struct {
    ff_arena arena;
    FF_ARRAY(char *) names;
    bool failed; // for want of memory
} ff_references;

// Where a format leaves it open where a name starts or ends, each reading is listed.
void ff_scan_references(ff_scan_kind kind, ff_bytes content, ff_references *found);
