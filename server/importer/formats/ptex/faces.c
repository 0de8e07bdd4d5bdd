#include "server/importer/formats/ptex/faces.h"

#include <stdlib.h>

#include "server/importer/formats/scan.h"

static const char order_path[] = "habitat/sorted_faces.bin";

typedef struct {
    uint64_t key;
    uint32_t index;
} keyed;

static int compare_keyed(const void *a, const void *b) {
    const keyed *first = a;
    const keyed *second = b;
    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    return (first->index > second->index) - (first->index < second->index);
}

// A count of the items that follow, each of at least `item_size` bytes.
static bool read_count(ff_import *import, ff_bytes *rest, size_t item_size, size_t *count) {
    uint64_t value = UINT64_MAX;
    if (rest->size >= sizeof value) {
        memcpy(&value, rest->data, sizeof value);
        *rest = ff_scan_skip(*rest, sizeof value);
    }
    *count = (size_t)value;
    return value <= rest->size / item_size ||
           ff_import_refuse(import, "%s is cut short", order_path);
}

static bool read_order(ff_import *import, ff_bytes rest, size_t face_count, ff_sub_meshes *parts) {
    if (!read_count(import, &rest, sizeof(uint64_t), &parts->count)) {
        return false;
    }
    parts->starts = FF_IMPORT_NEW(import, size_t, parts->count + 1);
    if (!parts->starts) {
        return false;
    }
    size_t total = 0;
    for (size_t part = 0; part < parts->count; part++) {
        size_t count = 0;
        if (!read_count(import, &rest, sizeof(uint32_t), &count)) {
            return false;
        }
        if (count > face_count - total) {
            return ff_import_refuse(import, "%s lists more than the mesh's %zu faces", order_path,
                                    face_count);
        }
        memcpy(parts->faces + total, rest.data, count * sizeof(uint32_t));
        rest = ff_scan_skip(rest, count * sizeof(uint32_t));
        total += count;
        parts->starts[part + 1] = total;
    }
    for (size_t i = 0; i < total; i++) {
        if (parts->faces[i] >= face_count) {
            return ff_import_refuse(import, "%s lists face %u, but the mesh has %zu faces",
                                    order_path, parts->faces[i], face_count);
        }
    }
    return true;
}

// The bits of the vertex's cell, interleaved. The arithmetic is in floats, as Replica's is.
static uint32_t cell_code(const float *position, const ff_box *bounds, float split_size) {
    enum { CODE_BITS = 32 };
    uint32_t code = 0;
    for (int axis = 0; axis < 3; axis++) {
        float place = (position[axis] - (float)bounds->min.at[axis]) / split_size;
        uint32_t cell = place >= 0 && place < 0x1p31F ? (uint32_t)place : 0;
        for (int bit = 0; 3 * bit + axis < CODE_BITS; bit++) {
            code |= (cell >> bit & 1) << (3 * bit + axis);
        }
    }
    return code;
}

static void sort_by_cell(const ff_ply *ply, float split_size, keyed *order) {
    const float *positions = ply->vertices.positions;
    ff_box bounds = FF_EMPTY_BOX;
    for (size_t i = 0; i < ply->vertices.vertex_count; i++) {
        ff_box_add_point(&bounds, ff_vec3_of(positions + 3 * i));
    }
    for (size_t face = 0; face < ply->face_sizes.count; face++) {
        order[face] = (keyed){UINT32_MAX, (uint32_t)face};
        for (size_t corner = 0; corner < FF_QUAD; corner++) {
            size_t vertex = ply->corners.items[FF_QUAD * face + corner];
            uint32_t code = cell_code(positions + 3 * vertex, &bounds, split_size);
            order[face].key = FF_MIN(order[face].key, code);
        }
    }
    qsort(order, ply->face_sizes.count, sizeof *order, compare_keyed);
}

// Within a sub-mesh this keeps the file's order, which need not be the order of its tiles.
static bool split_by_cell(ff_import *import, const ff_ply *ply, double split_size,
                          ff_sub_meshes *parts) {
    size_t count = ply->face_sizes.count;
    keyed *order = FF_IMPORT_NEW(import, keyed, count);
    parts->starts = order ? FF_IMPORT_NEW(import, size_t, count + 1) : NULL;
    if (!parts->starts) {
        return false;
    }
    if (split_size > 0) {
        sort_by_cell(ply, (float)split_size, order);
    }
    for (size_t i = 0; i < count; i++) {
        parts->faces[i] = split_size > 0 ? order[i].index : (uint32_t)i;
        if (i + 1 == count || order[i + 1].key != order[i].key) {
            parts->starts[++parts->count] = i + 1;
        }
    }
    if (split_size > 0 && parts->count < count) {
        ff_import_warn(import, "%s is missing, so faces may show each other's tiles", order_path);
    }
    return true;
}

bool ff_ptex_split(ff_import *import, const ff_ply *ply, double split_size, ff_sub_meshes *parts) {
    *parts = (ff_sub_meshes){.faces = FF_IMPORT_NEW(import, uint32_t, ply->face_sizes.count)};
    ff_file order = {0};
    if (!parts->faces || (split_size > 0 && !ff_import_find_exactly(import, order_path, &order))) {
        return false;
    }
    return order.path ? read_order(import, order.bytes, ply->face_sizes.count, parts)
                      : split_by_cell(import, ply, split_size, parts);
}

// `edges` all join the same two vertices. Where more than two faces meet, each takes the last
// of the others, unturned.
static void join_edges(const keyed *edges, size_t count, ff_neighbour *neighbours) {
    for (size_t i = 0; i < count; i++) {
        uint32_t own = edges[i].index;
        uint32_t other = count == 1 ? own : edges[i + 1 == count ? count - 2 : count - 1].index;
        neighbours[own] =
            (ff_neighbour){.face = other / FF_QUAD == own / FF_QUAD ? FF_NO_INDEX : other / FF_QUAD,
                           .rotation = count == 2 ? (own - other + 2) % FF_QUAD : 0};
    }
}

ff_neighbour *ff_ptex_neighbours(const ff_ply *ply, const uint32_t *faces, size_t count) {
    size_t edge_count = FF_QUAD * count;
    keyed *edges = calloc(edge_count, sizeof *edges);
    ff_neighbour *neighbours = edges ? calloc(edge_count, sizeof *neighbours) : NULL;
    if (neighbours) {
        for (size_t edge = 0; edge < edge_count; edge++) {
            const uint32_t *corners = ply->corners.items + FF_QUAD * (size_t)faces[edge / FF_QUAD];
            uint64_t from = corners[edge % FF_QUAD];
            uint64_t to = corners[(edge + 1) % FF_QUAD];
            edges[edge] = (keyed){FF_MIN(from, to) << 32 | FF_MAX(from, to), (uint32_t)edge};
        }
        qsort(edges, edge_count, sizeof *edges, compare_keyed);
        for (size_t start = 0, end = 1; start < edge_count; start = end++) {
            while (end < edge_count && edges[end].key == edges[start].key) {
                end++;
            }
            join_edges(edges + start, end - start, neighbours);
        }
    }
    free(edges);
    return neighbours;
}
