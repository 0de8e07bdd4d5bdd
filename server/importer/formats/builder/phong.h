// A material as OBJ, FBX, Collada and 3MF describe it. It becomes the PBR one that is most like it.
#pragma once

#include "server/importer/context/import.h"

typedef enum {
    FF_PHONG_COLOR,
    FF_PHONG_OPACITY,
    FF_PHONG_EMISSIVE,
    FF_PHONG_SPECULAR,
    FF_PHONG_ROUGHNESS,
    FF_PHONG_METALNESS,
    FF_PHONG_OCCLUSION,
    FF_PHONG_NORMAL,
    FF_PHONG_BUMP, // of normals, or of heights
    FF_PHONG_MAPS
} ff_phong_slot;

// It is read at shift + rotation * scale * uv, with v upwards.
typedef struct {
    const char *path;  // NULL if there is no map
    ff_bytes embedded; // the image, if the model's file holds it; it lasts as long as the import
    ff_wrap wrap[2];
    double shift[2], scale[2];
    double rotation;    // radians, counter-clockwise
    const char *uv_set; // the reader's own name for its texture coordinates
} ff_phong_map;

#define FF_PHONG_MAP(file) ((ff_phong_map){.path = (file), .scale = {1, 1}, .uv_set = ""})

// What of an opacity map counts.
typedef enum {
    FF_OPAQUE_BY_EITHER, // alpha if the image has any, else the grey level
    FF_OPAQUE_BY_GREY,
    FF_CLEAR_BY_GREY,
    FF_CLEAR_BY_ALPHA
} ff_opacity_source;

// Colours are linear.
typedef struct {
    const char *name;
    ff_vec3 diffuse, emissive, specular;
    double opacity, shininess;
    double roughness, metallic; // NaN if the file does not say
    bool unlit;
    bool tints_maps; // the diffuse and emissive colours multiply their maps, unless they are black
    ff_opacity_source opacity_source;
    ff_phong_map maps[FF_PHONG_MAPS];
} ff_phong;

#define FF_PHONG(its_name)                                                                         \
    ((ff_phong){.name = (its_name),                                                                \
                .diffuse = {{0.6, 0.6, 0.6}},                                                      \
                .opacity = 1,                                                                      \
                .roughness = NAN,                                                                  \
                .metallic = NAN})

// A material as one mesh uses it.
typedef struct {
    const ff_phong *phong;  // NULL for a plain surface
    uintptr_t on_second_uv; // a bit for each ff_phong_slot whose map reads the second set
} ff_phong_use;

// What the materials of one file share. Starts as {import}.
typedef struct {
    ff_import *import;
    ff_map materials; // from a use and its options to the material's index
    ff_map merged;    // from the images that went into a texture to that texture
    ff_map bump_maps; // from an image to whether it holds normals
} ff_phong_cache;

// Adds the material when it is first asked for. A `tinted` one leaves the colour to the vertices.
bool ff_phong_material(ff_phong_cache *cache, ff_phong_use use, bool tinted, bool double_sided,
                       uint32_t *index);
void ff_phong_cache_release(ff_phong_cache *cache);

// For a map that has no slot. `kind` is the file's word for it.
void ff_phong_warn_of_map(ff_import *import, const char *kind, const char *path);
void ff_phong_warn_of_third_uv(ff_import *import, const char *path);
