// A PLY file's header: the layout of what follows it.
#pragma once

#include "server/importer/context/import.h"

typedef enum { FF_PLY_ASCII, FF_PLY_LITTLE_ENDIAN, FF_PLY_BIG_ENDIAN } ff_ply_encoding;

typedef enum {
    FF_PLY_INT8,
    FF_PLY_UINT8,
    FF_PLY_INT16,
    FF_PLY_UINT16,
    FF_PLY_INT32,
    FF_PLY_UINT32,
    FF_PLY_FLOAT32,
    FF_PLY_INT64,
    FF_PLY_UINT64,
    FF_PLY_FLOAT64
} ff_ply_type;

static inline size_t ff_ply_type_size(ff_ply_type type) {
    return type <= FF_PLY_UINT8 ? 1 : type <= FF_PLY_UINT16 ? 2 : type <= FF_PLY_FLOAT32 ? 4 : 8;
}

// What a property means, by its name. The last two are lists.
typedef enum {
    FF_PLY_IGNORED,
    FF_PLY_X,
    FF_PLY_Y,
    FF_PLY_Z,
    FF_PLY_NX,
    FF_PLY_NY,
    FF_PLY_NZ,
    FF_PLY_RED,
    FF_PLY_GREEN,
    FF_PLY_BLUE,
    FF_PLY_U,
    FF_PLY_V,
    FF_PLY_ID,
    FF_PLY_TEXTURE,
    FF_PLY_FROM,
    FF_PLY_TO,
    FF_PLY_CORNERS,
    FF_PLY_CORNER_UVS,
    FF_PLY_ROLES
} ff_ply_role;

typedef struct {
    ff_ply_role role;
    ff_ply_type type;
    bool is_list;
    ff_ply_type count_type;
    ff_bytes name;
} ff_ply_property;

typedef struct {
    ff_bytes name;
    size_t count;
    FF_ARRAY(ff_ply_property) properties;
    uint32_t roles; // a bit for each that it has
    ff_ply_type color_type;
} ff_ply_element;

static inline bool ff_ply_has(const ff_ply_element *element, ff_ply_role first, int count) {
    uint32_t wanted = ((1U << count) - 1) << first;
    return (element->roles & wanted) == wanted;
}

typedef struct {
    ff_ply_encoding encoding;
    FF_ARRAY(ff_ply_element) elements;
    FF_ARRAY(const char *) textures; // from "comment TextureFile NAME"
    size_t lines;
    ff_bytes body; // long enough for the elements' counts, were every list empty
} ff_ply_header;

bool ff_ply_recognises(ff_bytes content);

// The first of that name that is not empty, or NULL.
const ff_ply_element *ff_ply_find_element(const ff_ply_header *header, const char *name);

// Reads `import->file`. Release the header whatever the result.
bool ff_ply_header_read(ff_import *import, ff_ply_header *header);
void ff_ply_header_release(ff_ply_header *header);
