// A stage on the device. All of it but the items stays as it is while they only move.
//
// A run is one range of indices for a few items. It is culled by one work group, which writes its
// draw command, and it has a slot for each of its items in each shot. A group is the runs that one
// call draws.
#pragma once

#include "renderer/gl/geometry/items.h"
#include "renderer/gl/geometry/materials.h"
#include "renderer/gl/geometry/meshes.h"

// The most slots that are culled at once; their instances fit in one bound range.
enum { FF_GL_MOST_SLOTS = 1 << 18 };

// The Run of shaders/gl/cull.comp.glsl.
typedef struct {
    float centre[3]; // of its triangles, in the mesh
    uint32_t first_rank;
    float half_size[3];
    uint32_t item_count;
    uint32_t index_count, first_index, first_vertex, first_slot;
    uint32_t first_element, material, triangles, vertex_words;
} ff_gl_run;

typedef struct {
    const ff_batch *batch; // the first, which stands for all of its kind
    ff_gl_mesh mesh;       // the same for their buffer
    uint32_t first_run, run_count;
} ff_gl_group;

// The runs of one dispatch, and the ranks and slots that they span.
typedef struct {
    uint32_t first_run, end_run;
    uint32_t first_rank, end_rank;
    uint32_t first_slot, end_slot;
} ff_gl_section;

// Starts as {0}.
typedef struct {
    const ff_batches *batches;
    FF_ARRAY(ff_gl_group) groups;
    FF_ARRAY(ff_gl_section) sections;
    uint32_t run_count, slot_count;
    GLuint run_buffer;
    ff_gl_materials materials;
    ff_gl_items items;
} ff_gl_scene;

// Call it after the batches have changed, or a mesh has been forgotten.
void ff_gl_scene_build(ff_gl_scene *scene, ff_gl *gl, const ff_batches *batches);
void ff_gl_scene_free(ff_gl_scene *scene, ff_gl *gl);

// How many frusta it can be culled for at once.
static inline uint32_t ff_gl_scene_most_shots(const ff_gl_scene *scene, const ff_gl *gl) {
    return FF_CLAMP(FF_GL_MOST_SLOTS / FF_MAX(scene->slot_count, 1), 1, gl->most_shots);
}
