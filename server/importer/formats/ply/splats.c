#include "server/importer/formats/ply/splats.h"

#include "server/importer/formats/ply/compressed.h"
#include "server/importer/formats/ply/table.h"
#include "server/importer/formats/splats/cloud.h"

// The places of its properties in a vertex.
typedef struct {
    ff_ply_table vertices;
    ptrdiff_t centre[3], sizes[3], rotation[4], opacity, mean[3];
    ff_ply_rest rest;
} layout;

bool ff_ply_holds_splats(const ff_ply_header *header) {
    const ff_ply_element *vertex = ff_ply_find_element(header, "vertex");
    return vertex && !ff_ply_find_element(header, "face") &&
           (ff_ply_is_compressed(vertex) || ff_ply_place(vertex, "f_dc_0") != FF_PLY_ABSENT ||
            (ff_ply_place(vertex, "scale_0") != FF_PLY_ABSENT &&
             ff_ply_place(vertex, "rot_0") != FF_PLY_ABSENT));
}

// Flat splats have no third size, and some tools write a plain colour.
static bool find_layout(ff_import *import, const ff_ply_element *vertex, layout *self) {
    const bool has_color =
        ff_ply_has(vertex, FF_PLY_RED, 3) && ff_ply_place(vertex, "f_dc_0") == FF_PLY_ABSENT;
    const struct {
        const char *name;
        ptrdiff_t *place;
        bool optional;
    } wanted[] = {{"x", &self->centre[0]},
                  {"y", &self->centre[1]},
                  {"z", &self->centre[2]},
                  {"f_dc_0", &self->mean[0], has_color},
                  {"f_dc_1", &self->mean[1], has_color},
                  {"f_dc_2", &self->mean[2], has_color},
                  {"opacity", &self->opacity},
                  {"scale_0", &self->sizes[0]},
                  {"scale_1", &self->sizes[1]},
                  {"scale_2", &self->sizes[2], true},
                  {"rot_0", &self->rotation[3]},
                  {"rot_1", &self->rotation[0]},
                  {"rot_2", &self->rotation[1]},
                  {"rot_3", &self->rotation[2]}};
    for (size_t at = 0; at < FF_COUNT(wanted); at++) {
        *wanted[at].place = ff_ply_place(vertex, wanted[at].name);
        if (*wanted[at].place == FF_PLY_ABSENT && !wanted[at].optional) {
            return ff_import_refuse(import, "the PLY file's Gaussian splats lack the property %s",
                                    wanted[at].name);
        }
    }
    return ff_ply_find_rest(import, vertex, &self->rest);
}

static double mean_color(const layout *self, int channel) {
    if (self->mean[channel] != FF_PLY_ABSENT) {
        return 0.5 + FF_MEAN_HARMONIC * self->vertices.reader.scalars[self->mean[channel]];
    }
    const ff_ply_type type = self->vertices.element->color_type;
    const double white = type == FF_PLY_FLOAT32 || type == FF_PLY_FLOAT64 ? 1
                         : type == FF_PLY_UINT16                          ? UINT16_MAX
                                                                          : UINT8_MAX;
    return self->vertices.reader.values[FF_PLY_RED + channel] / white;
}

static bool read_one(void *context, size_t index, ff_read_splat *splat) {
    layout *self = context;
    if (!ff_ply_table_next(&self->vertices, index)) {
        return false;
    }
    const double *values = self->vertices.reader.scalars;
    const double id = self->vertices.reader.values[FF_PLY_ID];
    splat->id = id >= 0 && id <= UINT32_MAX ? (uint32_t)id : 0;
    splat->opacity = 1 / (1 + exp(-values[self->opacity]));
    for (int at = 0; at < 4; at++) {
        splat->rotation[at] = values[self->rotation[at]];
    }
    for (int at = 0; at < 3; at++) {
        splat->centre.at[at] = values[self->centre[at]];
        splat->size[at] = self->sizes[at] == FF_PLY_ABSENT ? 0 : exp(values[self->sizes[at]]);
        splat->colors[0][at] = mean_color(self, at);
        for (size_t term = 0; term < FF_MIN(self->rest.count, FF_MOST_HARMONICS - 1); term++) {
            splat->colors[1 + term][at] = values[self->rest.places[at * self->rest.count + term]];
        }
    }
    return true;
}

bool ff_ply_read_splats(ff_import *import, const ff_ply_header *header) {
    const ff_ply_element *vertex = ff_ply_find_element(header, "vertex");
    if (ff_ply_is_compressed(vertex)) {
        return ff_ply_read_compressed(import, header, vertex);
    }
    layout self = {0};
    bool done =
        find_layout(import, vertex, &self) &&
        ff_ply_table_open(import, header, vertex, &self.vertices) &&
        ff_import_splats(import, &(ff_splat_source){.count = vertex->count,
                                                    .harmonics = 1 + (uint32_t)self.rest.count,
                                                    .has_ids = ff_ply_has(vertex, FF_PLY_ID, 1),
                                                    .read = read_one,
                                                    .context = &self});
    ff_ply_table_close(&self.vertices);
    return done;
}
