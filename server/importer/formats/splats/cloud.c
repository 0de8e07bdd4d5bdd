#include "server/importer/formats/splats/cloud.h"

#include <stdlib.h>

#include "protocol/base/half.h"
#include "server/importer/formats/geometry.h"
#include "server/importer/formats/splats/order.h"

// Within these, the products that drawing takes are neither subnormal nor infinite.
static const double LEAST_SIZE = 1e-9, MOST_SIZE = 1e9, FARTHEST = 1e15;

typedef struct {
    size_t count;
    uint32_t groups;
    ff_vec3 *centres;
    float *positions;
    ff_splat *shapes;
    uint16_t *harmonics;
    uint32_t *sources, *ids;
} cloud;

static size_t halves_each(const cloud *self) {
    return (size_t)self->groups * FF_HALVES_A_GROUP;
}

static bool allocate(ff_import *import, const ff_splat_source *source, cloud *self) {
    const size_t count = source->count;
    bool allocated =
        ff_import_limit(import, triangles, count) &&
        (self->shapes = FF_IMPORT_NEW(import, ff_splat, count)) &&
        (self->harmonics = ff_import_array(import, count, halves_each(self) * sizeof(uint16_t))) &&
        (self->positions = ff_import_array(import, count, 3 * sizeof(float))) &&
        (self->sources = FF_IMPORT_NEW(import, uint32_t, count)) &&
        (!source->has_ids || (self->ids = FF_IMPORT_NEW(import, uint32_t, count)));
    return allocated && ((self->centres = calloc(count, sizeof *self->centres)) ||
                         ff_fail_memory(import->error));
}

static bool store_shape(const ff_read_splat *splat, ff_splat *shape) {
    const double *turn = splat->rotation;
    const double length =
        sqrt(turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2] + turn[3] * turn[3]);
    bool sound = isfinite(length) && !isnan(splat->opacity) && ff_length(splat->centre) < FARTHEST;
    for (int at = 0; at < 4; at++) {
        shape->rotation[at] = length > 0 ? (float)(turn[at] / length) : (float)(at == 3);
    }
    for (int axis = 0; axis < 3; axis++) {
        sound &= fabs(splat->size[axis]) <= MOST_SIZE;
        shape->size[axis] = (float)FF_CLAMP(fabs(splat->size[axis]), LEAST_SIZE, MOST_SIZE);
    }
    shape->opacity = (float)FF_CLAMP(splat->opacity, 0, 1);
    return sound;
}

static bool store_colors(const ff_read_splat *splat, uint32_t groups, uint16_t *halves) {
    bool sound = true;
    for (size_t group = 0; group < groups; group++) {
        for (int channel = 0; channel < 3; channel++) {
            for (size_t at = 0; at < FF_HARMONICS_A_GROUP; at++) {
                double value = splat->colors[group * FF_HARMONICS_A_GROUP + at][channel];
                sound &= fabs(value) <= FF_HALF_MAX;
                *halves++ = ff_float_to_half(sound ? (float)value : 0);
            }
        }
    }
    return sound;
}

static bool read_all(const ff_splat_source *source, cloud *self) {
    ff_read_splat splat = {0};
    for (size_t index = 0; index < source->count; index++) {
        if (!source->read(source->context, index, &splat)) {
            return false;
        }
        const size_t at = self->count;
        self->centres[at] = splat.centre;
        self->sources[at] = (uint32_t)index;
        if (self->ids) {
            self->ids[at] = splat.id;
        }
        self->count += store_shape(&splat, &self->shapes[at]) &&
                       store_colors(&splat, self->groups, self->harmonics + at * halves_each(self));
    }
    return true;
}

static ff_vec3 recentre(const cloud *self) {
    ff_vec3 samples[FF_ORIGIN_SAMPLES];
    for (size_t at = 0; at < FF_ORIGIN_SAMPLES; at++) {
        samples[at] = self->centres[at * self->count / FF_ORIGIN_SAMPLES];
    }
    const ff_vec3 origin = ff_choose_origin(samples, FF_ORIGIN_SAMPLES);
    for (size_t at = 0; at < self->count; at++) {
        ff_vec3_store(ff_subtract(self->centres[at], origin), self->positions + 3 * at);
    }
    return origin;
}

static bool add_mesh(ff_import *import, const ff_splat_source *source, cloud *self) {
    const ff_vec3 origin = recentre(self);
    free(self->centres);
    self->centres = NULL;
    const ff_splat_array arrays[] = {{self->positions, 3 * sizeof(float)},
                                     {self->shapes, sizeof(ff_splat)},
                                     {self->harmonics, halves_each(self) * sizeof(uint16_t)},
                                     {self->sources, sizeof(uint32_t)},
                                     {self->ids, sizeof(uint32_t)}};
    ff_splats *splats = FF_NEW(&import->arena, ff_splats, 1);
    if (!splats || !ff_order_splats(self->positions, self->shapes, self->count, arrays,
                                    FF_COUNT(arrays) - !self->ids)) {
        return ff_fail_memory(import->error);
    }
    *splats = (ff_splats){self->shapes, self->harmonics, self->groups, source->antialiased};
    const uint32_t material_index = (uint32_t)import->materials.count;
    ff_material *material = ff_import_add_material(import, "");
    ff_mesh *mesh = material ? ff_import_add_mesh(import) : NULL;
    if (!mesh) {
        return false;
    }
    material->surface.model = FF_MODEL_UNLIT;
    *mesh = (ff_mesh){.topology = FF_POINTS,
                      .vertex_count = (uint32_t)self->count,
                      .material = material_index,
                      .origin = origin,
                      .positions = self->positions,
                      .ids = self->ids,
                      .source_elements = self->sources,
                      .splats = splats};
    return true;
}

bool ff_import_splats(ff_import *import, const ff_splat_source *source) {
    if (source->count == 0) {
        return ff_import_refuse(import, "the file holds no splats");
    }
    if (source->harmonics > FF_MOST_HARMONICS) {
        ff_import_warn(import, "the splats' spherical harmonics above degree 3 are left out");
    }
    const uint32_t harmonics = FF_MIN(source->harmonics, FF_MOST_HARMONICS);
    cloud self = {.groups = (harmonics + FF_HARMONICS_A_GROUP - 1) / FF_HARMONICS_A_GROUP};
    bool done = allocate(import, source, &self) && read_all(source, &self);
    if (done && self.count < source->count) {
        ff_import_warn(import,
                       "%zu of the %zu splats are left out, for values that are absurdly large or "
                       "not numbers",
                       source->count - self.count, source->count);
    }
    done = done && (self.count == 0 || add_mesh(import, source, &self));
    free(self.centres);
    return done;
}
