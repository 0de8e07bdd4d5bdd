// Divides a block of a mesh's triangles into groups that are culled well. Private to ff_pack.
#pragma once

#include "protocol/pack.h"

enum { FF_BLOCK_TRIANGLES = 1 << 15 };

typedef struct {
    uint16_t triangle_count, vertex_count;
} ff_triangle_group;

typedef FF_ARRAY(ff_triangle_group) ff_triangle_groups;

// Reorders `triangles` (at most FF_BLOCK_TRIANGLES of the mesh's) so that each group is one run
// and neighbouring groups are close. Within a group they keep their order. False without memory.
bool ff_partition_triangles(const ff_mesh *mesh, uint32_t *triangles, size_t count,
                            ff_triangle_groups *groups);

// The distinct vertices of one cluster, numbered as they are met. Starts as {0}.
typedef struct {
    uint32_t count;
    uint32_t vertices[3 * FF_CLUSTER_TRIANGLES];
    uint8_t slots[512]; // a hash table of places plus one
} ff_vertex_set;

static inline uint8_t ff_vertex_set_place(ff_vertex_set *set, uint32_t vertex) {
    uint32_t slot = vertex * 2654435761U >> 23;
    while (set->slots[slot] && set->vertices[set->slots[slot] - 1] != vertex) {
        slot = (slot + 1) % sizeof set->slots;
    }
    if (!set->slots[slot]) {
        set->vertices[set->count++] = vertex;
        set->slots[slot] = (uint8_t)set->count;
    }
    return set->slots[slot] - 1;
}
