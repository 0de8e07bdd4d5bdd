// Lists what a frustum may see: items, and the clusters of very large meshes. Culling is
// conservative and keeps the order of what is left, so it changes no pixel.
#pragma once

#include "renderer/gl/geometry/draw_list.h"
#include "renderer/prepare/prepared.h"
#include "renderer/prepare/projection.h"

typedef struct {
    const ff_prepared *prepared;
    const ff_projection *projection;
    bool casters; // only what casts shadows, whichever way it faces
    bool objects; // fill the list's `objects`
    float margin; // pixels by which what is drawn may outgrow its triangles
    uint32_t layer;
} ff_gl_cull_query;

// Adds to the list. False if there is no memory.
bool ff_gl_cull(const ff_gl_cull_query *query, ff_gl_draw_list *list);
