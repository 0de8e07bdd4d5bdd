// What a back end does: it draws a stage through one frustum into planes in memory. Lenses, insets
// and derived outputs are built on that. renderer/gl and renderer/cpu each make one. One thread.
#pragma once

#include "protocol/view.h"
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

// The radius of ambient occlusion spans no more, so tiles that overlap by it join.
enum { FF_MOST_CREASE_PIXELS = 128 };

typedef struct {
    uint64_t triangles; // that culling left
    bool empty;         // nothing of the stage shows
    bool certain;       // `empty` follows from the colour and the depths, and needs no check
} ff_shot_stats;

// What blurs a traced picture.
typedef struct {
    double aperture; // the diameter; 0: a pinhole
    double focus;    // the depth that is sharp
    bool radial;     // that is a distance
} ff_thin_lens;

// Glass in a tile reads what is this near from the tile itself, so tiles overlap by as much.
enum { FF_NEAR_REFRACTION_PIXELS = 128 };

// What lies behind each layer of glass in the whole picture, with fewer pixels. A shot through
// `frustum` fills it, and tiles then read what their glass shows from afar. Only the cpu back end
// takes one. Its owner frees the arena.
typedef struct {
    ff_frustum frustum;
    bool is_filled;
    ff_texture *backdrops; // from the nearest layer
    int32_t count;
    ff_arena arena;
} ff_overview;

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
    const ff_affine *to_frame;    // as in ff_sight, if the ground shadow fades; else NULL
    ff_thin_lens lens;            // of traced colour, which only the cpu back end draws
    ff_overview *overview;        // or NULL
} ff_shot;

typedef struct {
    const char *name;      // "gl" or "cpu"
    const char *renderer;  // the device or the instructions that it draws with
    uint32_t largest_side; // of a shot
    bool draws_later;      // shots gain from being started together before they are finished
    bool context_lost;     // it can draw nothing more
    uint64_t gl_objects;
    uint64_t resident_bytes; // of its own copies of meshes and textures
} ff_backend_status;

// The first member of each back end's own struct.
typedef struct ff_backend ff_backend;
struct ff_backend {
    // Starts a shot. The stage may change once this returns; the layers and the stats are filled
    // by the next `finish` at the latest, so that a GPU draws while earlier shots are copied.
    bool (*draw)(ff_backend *backend, const ff_shot *shot, ff_error *error);
    bool (*finish)(ff_backend *backend, ff_error *error);
    // Meshes and textures are known by their address. Call this before one is changed or freed.
    void (*forget)(ff_backend *backend, const void *mesh_or_texture);
    ff_backend_status (*describe)(const ff_backend *backend);
    void (*destroy)(ff_backend *backend);

    // Its owner may set these. Once the answer is true, unfinished views may fail at any step. Any
    // thread may ask.
    bool (*is_abandoned)(void *context);
    void *context;
};

static inline bool ff_backend_is_abandoned(const ff_backend *backend) {
    return backend->is_abandoned && backend->is_abandoned(backend->context);
}

static inline bool ff_backend_check_wanted(const ff_backend *backend, ff_error *error) {
    return !ff_backend_is_abandoned(backend) ||
           ff_fail(error, FF_ERR_DEADLINE, "nobody waits for the view any more");
}
