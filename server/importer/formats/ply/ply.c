#include "server/importer/formats/ply/ply.h"

#include <stdlib.h>

#include "server/importer/formats/geometry.h"
#include "server/importer/formats/ply/record.h"
#include "server/importer/formats/scan.h"

static uint32_t to_label(double value) {
    return value >= 0 && value <= UINT32_MAX ? (uint32_t)value : 0;
}

static void store_color(const double *values, float *color) {
    color[0] = (float)values[FF_PLY_RED];
    color[1] = (float)values[FF_PLY_GREEN];
    color[2] = (float)values[FF_PLY_BLUE];
}

static void decode_colors(float *colors, size_t count, ff_ply_type type) {
    bool floats = type == FF_PLY_FLOAT32 || type == FF_PLY_FLOAT64;
    ff_decode_colors(colors, count, floats ? FF_COLORS_LINEAR : FF_COLORS_INTEGER);
}

typedef struct {
    ff_vec3 *exact;
    float *positions, *normals, *colors, *uvs;
    uint32_t *ids;
    bool any_normal; // exporters write zeros for normals that they don't have
} vertex_arrays;

static bool allocate_floats(ff_import *import, const ff_ply_element *element, ff_ply_role first,
                            int roles, size_t width, float **array) {
    if (!ff_ply_has(element, first, roles)) {
        return true;
    }
    *array = FF_IMPORT_NEW(import, float, width * element->count);
    return *array != NULL;
}

static bool allocate_vertices(ff_import *import, const ff_ply_element *element,
                              vertex_arrays *arrays) {
    if (!ff_ply_has(element, FF_PLY_X, 3)) {
        return ff_import_refuse(import, "the PLY vertex element lacks x, y or z");
    }
    if (!allocate_floats(import, element, FF_PLY_X, 3, 3, &arrays->positions) ||
        !allocate_floats(import, element, FF_PLY_NX, 3, 3, &arrays->normals) ||
        !allocate_floats(import, element, FF_PLY_RED, 3, 4, &arrays->colors) ||
        !allocate_floats(import, element, FF_PLY_U, 2, 2, &arrays->uvs)) {
        return false;
    }
    if (ff_ply_has(element, FF_PLY_ID, 1)) {
        arrays->ids = FF_IMPORT_NEW(import, uint32_t, element->count);
        if (!arrays->ids) {
            return false;
        }
    }
    arrays->exact = calloc(element->count, sizeof *arrays->exact);
    return arrays->exact || ff_fail_memory(import->error);
}

static void store_vertex(vertex_arrays *arrays, size_t index, const double *values) {
    arrays->exact[index] = FF_VEC3(values[FF_PLY_X], values[FF_PLY_Y], values[FF_PLY_Z]);
    if (arrays->normals) {
        ff_vec3 normal = FF_VEC3(values[FF_PLY_NX], values[FF_PLY_NY], values[FF_PLY_NZ]);
        ff_vec3_store(ff_normalize(normal), arrays->normals + 3 * index);
        arrays->any_normal |= ff_dot(normal, normal) > 0;
    }
    if (arrays->colors) {
        store_color(values, arrays->colors + 4 * index);
    }
    if (arrays->uvs) {
        arrays->uvs[2 * index] = (float)values[FF_PLY_U];
        arrays->uvs[2 * index + 1] = (float)(1 - values[FF_PLY_V]);
    }
    if (arrays->ids) {
        arrays->ids[index] = to_label(values[FF_PLY_ID]);
    }
}

static ff_vec3 recentre(const vertex_arrays *arrays, size_t count) {
    ff_vec3 samples[FF_ORIGIN_SAMPLES];
    for (size_t i = 0; i < FF_ORIGIN_SAMPLES; i++) {
        samples[i] = arrays->exact[i * count / FF_ORIGIN_SAMPLES];
    }
    ff_vec3 origin = ff_choose_origin(samples, FF_ORIGIN_SAMPLES);
    for (size_t i = 0; i < count; i++) {
        ff_vec3_store(ff_subtract(arrays->exact[i], origin), arrays->positions + 3 * i);
    }
    return origin;
}

static bool read_vertices(ff_ply_reader *reader, const ff_ply_element *element, ff_ply *ply) {
    vertex_arrays arrays = {0};
    bool done = allocate_vertices(reader->import, element, &arrays);
    for (size_t i = 0; done && i < element->count; i++) {
        done = ff_ply_reader_next(reader, element, i);
        store_vertex(&arrays, i, reader->values);
    }
    if (done) {
        decode_colors(arrays.colors, arrays.colors ? element->count : 0, element->color_type);
        ply->vertices = (ff_mesh){.vertex_count = (uint32_t)element->count,
                                  .origin = recentre(&arrays, element->count),
                                  .positions = arrays.positions,
                                  .normals = arrays.any_normal ? arrays.normals : NULL,
                                  .colors = arrays.colors,
                                  .uvs = {arrays.uvs},
                                  .ids = arrays.ids};
    }
    free(arrays.exact);
    return done;
}

static bool add_integer(ff_import *import, ff_ply_integers *array, uint32_t value) {
    uint32_t *added = ff_array_push(array);
    if (!added) {
        return ff_fail_memory(import->error);
    }
    *added = value;
    return true;
}

static bool add_indices(ff_import *import, const ff_ply *ply, ff_ply_integers *array,
                        const double *indices, size_t count) {
    uint32_t vertex_count = ply->vertices.vertex_count;
    for (size_t i = 0; i < count; i++) {
        if (!(indices[i] >= 0 && indices[i] < vertex_count)) {
            return ff_import_refuse(import,
                                    "the PLY file uses vertex index %.0f, but has %u vertices",
                                    indices[i], vertex_count);
        }
        if (!add_integer(import, array, (uint32_t)indices[i])) {
            return false;
        }
    }
    return true;
}

// `corners` are some of the record's, which gives the face's other properties.
static bool add_face(ff_ply_reader *reader, const ff_ply_element *element, const double *corners,
                     size_t count, ff_ply *ply) {
    ff_import *import = reader->import;
    const double *values = reader->values;
    if (ff_ply_has(element, FF_PLY_RED, 3)) {
        if (!ff_array_reserve(&ply->face_colors, ply->face_colors.count + 4)) {
            return ff_fail_memory(import->error);
        }
        store_color(values, ply->face_colors.items + ply->face_colors.count);
        ply->face_colors.count += 4;
    }
    return add_integer(import, &ply->face_sizes, (uint32_t)count) &&
           add_indices(import, ply, &ply->corners, corners, count) &&
           (!ff_ply_has(element, FF_PLY_ID, 1) ||
            add_integer(import, &ply->face_ids, to_label(values[FF_PLY_ID]))) &&
           (!ff_ply_has(element, FF_PLY_TEXTURE, 1) ||
            add_integer(import, &ply->face_textures, to_label(values[FF_PLY_TEXTURE])));
}

// A face that has too few gets zeros.
static bool add_corner_uvs(const ff_ply_reader *reader, ff_ply *ply) {
    size_t count = 2 * reader->corners.count;
    if (!ff_array_reserve(&ply->corner_uvs, ply->corner_uvs.count + count)) {
        return ff_fail_memory(reader->import->error);
    }
    for (size_t i = 0; i < count; i++) {
        double value = i < reader->corner_uvs.count ? reader->corner_uvs.items[i] : 0;
        ply->corner_uvs.items[ply->corner_uvs.count++] = (float)(i % 2 ? 1 - value : value);
    }
    return true;
}

static bool add_polygon(ff_ply_reader *reader, const ff_ply_element *element, ff_ply *ply) {
    return add_face(reader, element, reader->corners.items, reader->corners.count, ply) &&
           (!ff_ply_has(element, FF_PLY_CORNER_UVS, 1) || add_corner_uvs(reader, ply));
}

// An index of -1 starts a new strip.
static bool add_strips(ff_ply_reader *reader, const ff_ply_element *element, ff_ply *ply) {
    const double *indices = reader->corners.items;
    size_t run = 0;
    for (size_t i = 0; i < reader->corners.count; i++) {
        run = indices[i] == -1 ? 0 : run + 1;
        if (run >= 3) {
            size_t flip = run % 2 == 0;
            double corners[3] = {indices[i - 2 + flip], indices[i - 1 - flip], indices[i]};
            if (!add_face(reader, element, corners, 3, ply)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_faces(ff_ply_reader *reader, const ff_ply_element *element, bool strips,
                       ff_ply *ply) {
    if (!ff_ply_has(element, FF_PLY_CORNERS, 1)) {
        return ff_import_refuse(reader->import, "the PLY face element has no vertex_indices list");
    }
    bool done = ff_import_limit(reader->import, triangles, element->count);
    for (size_t i = 0; done && i < element->count; i++) {
        done = ff_ply_reader_next(reader, element, i) &&
               (strips ? add_strips(reader, element, ply) : add_polygon(reader, element, ply));
    }
    decode_colors(ply->face_colors.items, ply->face_colors.count / 4, element->color_type);
    return done;
}

// Edges, and the elements that we pass over.
static bool read_others(ff_ply_reader *reader, const ff_ply_element *element, ff_ply *ply) {
    bool edges = ff_scan_equals(element->name, "edge") && ff_ply_has(element, FF_PLY_FROM, 2);
    bool done = true;
    for (size_t i = 0; done && i < element->count; i++) {
        done = ff_ply_reader_next(reader, element, i) &&
               (!edges ||
                add_indices(reader->import, ply, &ply->edges, reader->values + FF_PLY_FROM, 2));
    }
    return done;
}

bool ff_ply_read(ff_import *import, ff_ply *ply) {
    const ff_ply_header *header = &ply->header;
    const ff_ply_element *vertices = ff_ply_find_element(header, "vertex");
    const ff_ply_element *polygons = ff_ply_find_element(header, "face");
    const ff_ply_element *faces = polygons ? polygons : ff_ply_find_element(header, "tristrips");
    if (!vertices) {
        return ff_import_refuse(import, "the PLY file has no vertices");
    }
    ply->vertices.vertex_count = (uint32_t)vertices->count; // faces may come first
    ff_ply_reader reader = ff_ply_reader_start(import, header);
    bool done = true;
    for (size_t i = 0; done && i < header->elements.count; i++) {
        const ff_ply_element *element = &header->elements.items[i];
        done = element == vertices ? read_vertices(&reader, element, ply)
               : element == faces  ? read_faces(&reader, element, !polygons, ply)
                                   : read_others(&reader, element, ply);
    }
    if (done && header->encoding == FF_PLY_ASCII && ff_scan_trim(reader.rest).size > 0) {
        ff_import_warn(import, "the PLY file goes on after line %zu, where its header's counts end",
                       reader.line_number);
    }
    ff_ply_reader_release(&reader);
    return done;
}

void ff_ply_release(ff_ply *ply) {
    ff_ply_header_release(&ply->header);
    free(ply->face_sizes.items);
    free(ply->corners.items);
    free(ply->corner_uvs.items);
    free(ply->face_colors.items);
    free(ply->face_ids.items);
    free(ply->face_textures.items);
    free(ply->edges.items);
    *ply = (ff_ply){0};
}
