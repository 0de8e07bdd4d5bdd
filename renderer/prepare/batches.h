// A stage's items sorted into batches: copies of one mesh that are drawn in the same way. The order
// depends on neither the camera nor addresses, so surfaces at equal depth always tie alike.
#pragma once

#include "protocol/base/buffer.h"
#include "renderer/prepare/materials.h"

// In the order of drawing.
typedef enum {
    FF_BUCKET_SOLID,
    FF_BUCKET_CUT,
    FF_BUCKET_TRANSMISSIVE,
    FF_BUCKET_BLENDED
} ff_bucket;

#define FF_BUCKETS_OPAQUE (1U << FF_BUCKET_SOLID | 1U << FF_BUCKET_CUT)
#define FF_BUCKETS_TRANSLUCENT (1U << FF_BUCKET_TRANSMISSIVE | 1U << FF_BUCKET_BLENDED)
#define FF_BUCKETS_ALL (FF_BUCKETS_OPAQUE | FF_BUCKETS_TRANSLUCENT)

typedef struct {
    const ff_mesh *mesh;
    const ff_visualize *visualize;
    uint32_t material; // in the list of them
    ff_bucket bucket;
    uint32_t mirrored;
    float size; // of points or lines, in pixels
} ff_batch_key;

typedef struct {
    ff_batch_key key;
    uint32_t features; // of its material on its mesh
    // Batches of one kind follow each other. They differ only in their meshes' vertices and in
    // their materials' numbers, so a GPU draws them with one call.
    uint32_t kind;
    uint32_t first, count; // of its items' ranks
} ff_batch;

typedef struct {
    uint32_t batch; // FF_NO_INDEX if its mesh is empty, or of splats
    uint32_t rank;  // its place in the order of drawing
} ff_item_place;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_prepared_material) materials;
    FF_ARRAY(ff_batch) batches;
    FF_ARRAY(ff_item_place) places; // of the stage's items
    FF_ARRAY(uint32_t) clouds;      // the items that are Gaussian splats
    uint32_t kinds;
    uint32_t buckets;     // a bit for each that has a batch
    uint32_t features;    // of any batch
    uint64_t triangles;   // with three points or the like counted as one
    bool visualized;      // some item has `visualize`
    float widest;         // pixels, of any point or line, those of `visualize` included
    float longest_normal; // metres, of `visualize`
    FF_ARRAY(uint64_t) material_hashes; // empty until a material is replaced
} ff_batches;

// A bit for each optional array of a mesh that shading reads.
enum {
    FF_HAS_NORMALS = 1,
    FF_HAS_TANGENTS = 2,
    FF_HAS_UV0 = 4,
    FF_HAS_UV1 = 8,
    FF_HAS_COLORS = 16
};

static inline uint32_t ff_mesh_arrays(const ff_mesh *mesh) {
    return (mesh->normals ? FF_HAS_NORMALS : 0) | (mesh->tangents ? FF_HAS_TANGENTS : 0) |
           (mesh->uvs[0] ? FF_HAS_UV0 : 0) | (mesh->uvs[1] ? FF_HAS_UV1 : 0) |
           (mesh->colors ? FF_HAS_COLORS : 0);
}

// False if there is no memory.
bool ff_batches_build(ff_batches *batches, const ff_stage *stage);
void ff_batches_free(ff_batches *batches);
