// Draws a stage through one frustum into planes in memory. It owns the process's GL context, so
// there is one, on one thread. Lenses, tiles, insets and derived outputs are built on it.
#pragma once

#include "protocol/view.h"
#include "renderer/gl/device.h"
#include "renderer/scene/stage.h"

typedef enum {
    FF_LAYER_COLOR,   // 4 bytes: sRGB with straight alpha, after all effects, on the background
    FF_LAYER_HDR,     // 3 floats
    FF_LAYER_DEPTH,   // 1 float: metres along the camera's z; 0 where nothing is hit
    FF_LAYER_ITEM,    // 1 uint32: 1 + the index in the stage's items; 0 where nothing is hit
    FF_LAYER_ELEMENT, // 1 uint32: the triangle, line or point in the order of the mesh's indices
    FF_LAYER_NORMAL,  // 3 floats, in the world
    FF_LAYER_ALBEDO,  // 3 floats
    FF_LAYER_OUTLINE, // 1 byte
    FF_LAYER_COUNT
} ff_layer;

typedef struct {
    uint64_t triangles; // sent to the device
    bool empty;         // nothing of the stage shows
    // With this, a stage of some of the same items covers the pixels that they covered here.
    ff_rasteriser rasteriser;
} ff_shot_stats;

typedef struct {
    const ff_stage *stage;
    const ff_effects *effects;
    ff_frustum frustum;
    // The picture of which this shot is a tile: shadows and backgrounds are fitted to it, so
    // that tiles join. Width 0: `frustum` itself.
    ff_frustum whole;
    void *layers[FF_LAYER_COUNT]; // where each wanted layer's top-left pixel goes; else NULL
    uint32_t row_pixels;          // from one row to the next; 0: the frustum's width
    ff_shot_stats *stats;         // `triangles` is added to, and the rest set; may be NULL
} ff_shot;

typedef struct ff_pipeline ff_pipeline;

bool ff_pipeline_create(const ff_device *device, ff_pipeline **pipeline, ff_error *error);
void ff_pipeline_destroy(ff_pipeline **pipeline);

// The longest side that a shot may have.
uint32_t ff_pipeline_largest_side(const ff_pipeline *pipeline);

// Pixels by which the tiles of a picture must overlap, for effects that look around a pixel.
// `layers` has the FF_BIT of each that is wanted.
uint32_t ff_effects_reach(const ff_effects *effects, uint32_t layers);

// Issues a shot. The stage may change once this returns; the layers and the stats are filled by
// the next ff_pipeline_finish at the latest, so that a GPU draws while earlier shots are copied.
bool ff_pipeline_draw(ff_pipeline *pipeline, const ff_shot *shot, ff_error *error);
bool ff_pipeline_finish(ff_pipeline *pipeline, ff_error *error);

// Meshes and textures are copied to the device on first use and known by their address. Call
// this before one is changed or freed.
void ff_pipeline_forget(ff_pipeline *pipeline, const void *mesh_or_texture);

typedef struct {
    uint64_t gl_objects;
    uint64_t resident_bytes; // of meshes and textures on the device
    bool context_lost;
} ff_pipeline_status;

ff_pipeline_status ff_pipeline_describe(const ff_pipeline *pipeline);
