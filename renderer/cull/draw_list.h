// What survived culling, in the form that the device reads.
#pragma once

#include "protocol/base/buffer.h"

// The per-instance vertex attributes of shaders/surface.vert.glsl.
typedef struct {
    float to_camera[3][4];
    float color[4];
    uint32_t item; // 1 + its index in the stage
    uint32_t first_element;
    uint32_t light_setup;
    union {
        uint32_t layer;
        uint32_t first_number; // of its triangles, in a numbered list
    };
} ff_instance_record;

typedef struct {
    float to_camera[3][4];
} ff_object_record;

// OpenGL's DrawElementsIndirectCommand, followed by what orders the commands.
typedef struct {
    uint32_t index_count, instance_count, first_index, base_vertex, first_instance;
    uint32_t batch;
    uint32_t sifted; // the indices are the list's, not the mesh's
    float distance;  // of a blended item, which is drawn after those beyond it; else INFINITY
} ff_command;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_instance_record) instances;
    FF_ARRAY(ff_object_record) objects; // one an instance, if the query asked for them
    FF_ARRAY(ff_command) commands;
    FF_ARRAY(uint32_t) indices;
    uint32_t numbered; // triangles so far
} ff_draw_list;

void ff_draw_list_clear(ff_draw_list *list);
// Puts the commands in the order of drawing: by batch, but blended ones from back to front.
void ff_draw_list_sort(ff_draw_list *list);
// In a numbered list, the instance that draws a triangle. `guess` is tried first.
static inline uint32_t ff_draw_list_find(const ff_draw_list *list, uint32_t number,
                                         uint32_t guess) {
    const ff_instance_record *first = list->instances.items;
    if (first[guess].first_number <= number &&
        (guess + 1 == list->instances.count || first[guess + 1].first_number > number)) {
        return guess;
    }
    for (size_t count = list->instances.count; count > 1; count -= count / 2) {
        first += first[count / 2].first_number <= number ? count / 2 : 0;
    }
    return (uint32_t)(first - list->instances.items);
}

void ff_draw_list_free(ff_draw_list *list);
