// What culling left of one or more shots, in the form that the device reads.
#pragma once

#include "renderer/gl/geometry/materials.h"
#include "renderer/prepare/sort.h"

// The per-instance vertex attributes of shaders/gl/surface.vert.glsl.
typedef struct {
    float to_camera[3][4];
    float color[4];
    uint32_t item; // 1 + its index in the stage
    uint32_t first_element;
    uint32_t light_setup;
    uint32_t layer;
} ff_gl_instance;

typedef struct {
    float to_camera[3][4];
} ff_gl_object;

// OpenGL's DrawElementsIndirectCommand, followed by what orders the commands.
typedef struct {
    uint32_t index_count, instance_count, first_index, base_vertex, first_instance;
    uint32_t batch;
} ff_gl_command;

// Starts as {0}.
typedef struct {
    const ff_gl_materials *materials;
    FF_ARRAY(ff_gl_instance) instances;
    FF_ARRAY(ff_gl_object) objects; // one an instance, or none
    FF_ARRAY(ff_gl_command) commands;
    ff_keyed_list found; // working memory for culling
    uint64_t triangles;
    bool uploaded;
    GLuint vertex_array, instance_buffer, object_buffer, command_buffer;
} ff_gl_draw_list;

// Empties the list, for batches that have these materials.
void ff_gl_draw_list_start(ff_gl_draw_list *list, const ff_gl_materials *materials);
// Binds the instances and the commands, which are in the order of their batches afterwards. Add
// nothing after it.
void ff_gl_draw_list_bind(ff_gl_draw_list *list, ff_gl *gl);
void ff_gl_draw_list_free(ff_gl_draw_list *list, ff_gl *gl);
