// Sends a draw list to the device.
#pragma once

#include "renderer/cull/cull.h"
#include "renderer/passes/materials.h"

struct ff_job;

// A draw list and its copy on the device. Starts as {0}.
typedef struct {
    ff_draw_list list;
    bool uploaded; // clear it after changing the list
    GLuint instances, objects, commands, indices;
} ff_drawable;

void ff_drawable_clear(ff_drawable *drawable);
uint64_t ff_drawable_triangles(const ff_drawable *drawable, const ff_plan *plan,
                               size_t first_command);
void ff_drawable_free(ff_drawable *drawable, ff_gl *gl);

typedef struct {
    GLuint vertex_array;
} ff_geometry;

void ff_geometry_init(ff_geometry *geometry, ff_gl *gl);
void ff_geometry_free(ff_geometry *geometry, ff_gl *gl);

#define FF_BUCKETS_OPAQUE (1U << FF_BUCKET_SOLID | 1U << FF_BUCKET_CUT)
#define FF_BUCKETS_TRANSLUCENT (1U << FF_BUCKET_TRANSMISSIVE | 1U << FF_BUCKET_BLENDED)
#define FF_BUCKETS_ALL (FF_BUCKETS_OPAQUE | FF_BUCKETS_TRANSLUCENT)

typedef struct {
    const char *fragment; // with shaders/surface.vert.glsl
    const char *geometry; // or NULL
    const ff_defines *defines;
    ff_detail detail;
    uint32_t buckets;
    // May refuse a batch, or set state for it. NULL: draw all of the buckets.
    bool (*admit)(struct ff_job *job, const ff_batch *batch);
    // Sets a batch's uniforms once its program is current. May be NULL.
    void (*prepare)(struct ff_job *job, const ff_batch *batch);
    const ff_projection *projection; // NULL: the job's
    GLenum depth_test;               // 0: nearer surfaces pass
    bool both_sides;                 // of every surface
    bool backs_first;                // of two-sided surfaces, for blending
    uint8_t sharpen;                 // see ff_gl_bind_texture
    float wires;                     // draws the edges of triangles this wide; 0: their faces
} ff_geometry_pass;

// Draws into the bound target, with the depth test on meanwhile.
void ff_draw_geometry(struct ff_job *job, ff_drawable *drawable, const ff_geometry_pass *pass);
