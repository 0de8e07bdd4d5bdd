#include "server/importer/formats/geometry.h"

#include <stdlib.h>
#include <string.h>

// Within this distance of zero a float is good to 15 micrometres.
enum { NEAR_ENOUGH = 256 };

typedef struct {
    const float *positions;
    const uint32_t *corners;
    ff_vec3 normal;
} polygon;

static ff_vec3 corner_at(const polygon *shape, size_t place) {
    return ff_vec3_of(shape->positions + 3 * (size_t)shape->corners[place]);
}

static ff_vec3 area_normal(const polygon *shape, size_t count) {
    ff_vec3 first = corner_at(shape, 0);
    ff_vec3 sum = {0};
    for (size_t i = 2; i < count; i++) {
        sum = ff_add(sum, ff_cross(ff_subtract(corner_at(shape, i - 1), first),
                                   ff_subtract(corner_at(shape, i), first)));
    }
    return sum;
}

// Positive if the three corners turn as the polygon does.
static double turn(const polygon *shape, size_t a, size_t b, size_t c) {
    ff_vec3 first = corner_at(shape, a);
    return ff_dot(shape->normal, ff_cross(ff_subtract(corner_at(shape, b), first),
                                          ff_subtract(corner_at(shape, c), first)));
}

static bool fans_out(const polygon *shape, size_t count) {
    for (size_t i = 2; i < count; i++) {
        if (turn(shape, 0, i - 1, i) < 0) {
            return false;
        }
    }
    return true;
}

static bool coincide(const polygon *shape, size_t a, size_t b) {
    return ff_length(ff_subtract(corner_at(shape, a), corner_at(shape, b))) == 0;
}

// An ear is convex and holds no other corner. A hole's bridge repeats corners, which don't count.
static bool is_ear(const polygon *shape, const uint16_t *next, size_t a) {
    size_t b = next[a];
    size_t c = next[b];
    if (!(turn(shape, a, b, c) >= 0)) {
        return false;
    }
    for (size_t other = next[c]; other != a; other = next[other]) {
        if (turn(shape, a, b, other) >= 0 && turn(shape, b, c, other) >= 0 &&
            turn(shape, c, a, other) >= 0 && !coincide(shape, other, a) &&
            !coincide(shape, other, b) && !coincide(shape, other, c)) {
            return false;
        }
    }
    return true;
}

static void clip_ears(const polygon *shape, size_t count, uint32_t *places) {
    uint16_t next[FF_MOST_CONCAVE_CORNERS] = {0};
    for (size_t i = 0; i < count; i++) {
        next[i] = (uint16_t)((i + 1) % count);
    }
    uint16_t at = 0;
    bool has_ears = true; // a polygon that crosses itself may run out of them
    for (size_t left = count; left >= 3; left--) {
        for (size_t tries = 1; has_ears && !is_ear(shape, next, at); tries++) {
            at = next[at];
            has_ears = tries < left;
        }
        *places++ = at;
        *places++ = next[at];
        *places++ = next[next[at]];
        next[at] = next[next[at]];
    }
}

bool ff_polygon_cut(const float *positions, const uint32_t *corners, size_t count,
                    uint32_t *places) {
    bool convex = true;
    if (count > 3) {
        polygon shape = {positions, corners};
        shape.normal = area_normal(&shape, count);
        convex = fans_out(&shape, count);
        if (!convex && count <= FF_MOST_CONCAVE_CORNERS) {
            clip_ears(&shape, count, places);
            return true;
        }
    }
    for (uint32_t i = 2; i < count; i++) {
        *places++ = 0;
        *places++ = i - 1;
        *places++ = i;
    }
    return convex;
}

void ff_warn_of_large_polygon(ff_import *import) {
    ff_import_warn(import,
                   "a concave polygon has over %d corners, so it is cut as if it were convex",
                   FF_MOST_CONCAVE_CORNERS);
}

void ff_fill_normals(const float *positions, const uint32_t *indices, size_t index_count,
                     float *normals) {
    for (size_t i = 0; normals && i < index_count; i++) {
        float *normal = normals + 3 * (size_t)indices[i];
        if (!(fabsf(normal[0]) + fabsf(normal[1]) + fabsf(normal[2]) > 0)) {
            polygon shape = {positions, indices + i - i % 3};
            ff_vec3_store(ff_normalize(area_normal(&shape, 3)), normal);
        }
    }
}

// NaN and infinity sort last.
static int compare_lengths(const void *a, const void *b) {
    double first = fmin(ff_length(*(const ff_vec3 *)a), INFINITY);
    double second = fmin(ff_length(*(const ff_vec3 *)b), INFINITY);
    return (first > second) - (first < second);
}

ff_vec3 ff_choose_origin(ff_vec3 *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_lengths);
    while (count > 0 && !isfinite(ff_length(samples[count - 1]))) {
        count--;
    }
    ff_vec3 middle = count > 0 ? samples[count / 2] : FF_VEC3(0, 0, 0);
    size_t closer = 0;
    for (size_t i = 0; i < count; i++) {
        closer += ff_length(ff_subtract(samples[i], middle)) < ff_length(samples[i]) / 4;
    }
    if (ff_length(middle) <= NEAR_ENOUGH || 2 * closer <= count) {
        return FF_VEC3(0, 0, 0);
    }
    return FF_VEC3(round(middle.x), round(middle.y), round(middle.z));
}

void ff_decode_colors(float *colors, size_t count, ff_color_encoding encoding) {
    float peak = 0;
    for (size_t i = 0; i < 4 * count; i++) {
        colors[i] = i % 4 == 3 ? 1 : colors[i] > 0 ? colors[i] : 0;
        peak = FF_MAX(peak, colors[i]);
    }
    bool integers = encoding == FF_COLORS_INTEGER || peak >= 2;
    if (!integers && encoding == FF_COLORS_LINEAR) {
        return;
    }
    float linear[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++) {
        linear[level] = ff_srgb_to_linear((float)level / UINT8_MAX);
    }
    float white = integers ? UINT16_MAX : 1;
    for (size_t i = 0; i < count; i++) {
        for (float *value = colors + 4 * i; value < colors + 4 * i + 3; value++) {
            *value = integers && peak <= UINT8_MAX ? linear[(int)*value]
                                                   : ff_srgb_to_linear(fminf(*value / white, 1));
        }
    }
}

ff_material *ff_add_plain_material(ff_import *import, bool tinted) {
    const float grey = 0.6F;
    ff_material *material = ff_import_add_material(import, "");
    if (material) {
        ff_surface *surface = &material->surface;
        surface->color[0] = surface->color[1] = surface->color[2] = tinted ? 1 : grey;
        surface->roughness = tinted ? 0.9F : 0.55F;
        surface->double_sided = true;
    }
    return material;
}

typedef struct {
    ff_import *import;
    const uint32_t *chosen;
    size_t count;
    bool failed;
} gathering;

static void *gather(gathering *job, const void *array, size_t item_size) {
    if (!array || job->failed) {
        return NULL;
    }
    uint8_t *copy = ff_import_array(job->import, job->count, item_size);
    job->failed = !copy;
    for (size_t i = 0; copy && i < job->count; i++) {
        memcpy(copy + i * item_size, (const uint8_t *)array + job->chosen[i] * item_size,
               item_size);
    }
    return copy;
}

bool ff_gather_vertices(ff_import *import, const ff_mesh *source, const uint32_t *chosen,
                        size_t count, ff_mesh *mesh) {
    gathering job = {import, chosen, count};
    mesh->vertex_count = (uint32_t)count;
    mesh->origin = source->origin;
    mesh->positions = gather(&job, source->positions, 3 * sizeof(float));
    mesh->normals = gather(&job, source->normals, 3 * sizeof(float));
    mesh->uvs[0] = gather(&job, source->uvs[0], 2 * sizeof(float));
    mesh->colors = gather(&job, source->colors, 4 * sizeof(float));
    mesh->ids = gather(&job, source->ids, sizeof(uint32_t));
    return !job.failed;
}
