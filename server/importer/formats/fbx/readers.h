// The readers of an FBX file's parts. Only what the scene uses is read.
#pragma once

#include "server/importer/formats/fbx/model.h"

// The slots of its pieces are places among the materials of a model.
typedef struct {
    ff_pieces pieces;
    ff_bytes uv_sets[3];       // the names of its first sets of texture coordinates
    const ff_fbx_object *skin; // or NULL
    ff_fbx_object **channels;  // of its blend shapes, one a target
    size_t channel_count;
} ff_fbx_geometry;

bool ff_fbx_read_polygons(ff_fbx *file, const ff_fbx_object *object, bool deforms,
                          ff_fbx_geometry *geometry);

// Notes which objects hold the bytes of images. Call it before any material is read.
bool ff_fbx_list_videos(ff_fbx *file);
bool ff_fbx_use_material(ff_fbx *file, ff_fbx_object *material, const ff_fbx_geometry *geometry,
                         ff_phong_use *use);

// Each gives a model's node what is connected to it. All nodes are there by now.
bool ff_fbx_add_meshes(ff_fbx *file, const ff_fbx_model *model, ff_fbx_object *object);
bool ff_fbx_add_camera(ff_fbx *file, const ff_fbx_model *model, const ff_fbx_object *camera);
bool ff_fbx_add_light(ff_fbx *file, const ff_fbx_model *model, const ff_fbx_object *light);

bool ff_fbx_add_animations(ff_fbx *file);
