// A stage's items sorted into batches, each of which is drawn with one set of GL state. The order
// depends on neither the camera nor addresses, so surfaces at equal depth always tie alike.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/base/buffer.h"
#include "renderer/scene/stage.h"

// In the order of drawing.
typedef enum {
    FF_BUCKET_SOLID,
    FF_BUCKET_CUT,
    FF_BUCKET_TRANSMISSIVE,
    FF_BUCKET_BLENDED
} ff_bucket;

typedef struct {
    const ff_mesh *mesh;
    const ff_visualize *visualize;
    uint32_t material; // in the plan's
    ff_bucket bucket;
    uint32_t mirrored;
    float size; // of points or lines, in pixels
} ff_batch_key;

typedef struct {
    ff_batch_key key;
    uint32_t first, count; // of the plan's `order`
} ff_batch;

// Starts as {0}.
typedef struct {
    bool built;
    uint64_t makeup;
    // Distinct once their colour is set aside, which each instance carries. Each has the cheapest
    // alpha mode that looks the same.
    FF_ARRAY(ff_material) materials;
    FF_ARRAY(ff_batch) batches;
    FF_ARRAY(uint32_t) order; // item indices
    uint32_t buckets;         // a bit for each that has a batch
    uint64_t triangles;       // with three points or the like counted as one
    bool emits;
    bool transmits;  // some material shows what is behind it
    bool visualized; // some item has `visualize`
} ff_plan;

static inline bool ff_surface_transmits(const ff_surface *surface) {
    return surface->model == FF_MODEL_PBR && surface->transmission > 0;
}

static inline bool ff_surface_emits(const ff_surface *surface) {
    return surface->emissive[0] > 0 || surface->emissive[1] > 0 || surface->emissive[2] > 0;
}

static inline bool ff_plan_fits(const ff_plan *plan, const ff_stage *stage) {
    return plan->built && plan->makeup == stage->makeup;
}

// False if there is no memory.
bool ff_plan_build(ff_plan *plan, const ff_stage *stage);
void ff_plan_free(ff_plan *plan);

// The material's colour times the item's tint.
void ff_item_color(const ff_item *item, float color[4]);
