#include "server/importer/formats/ply/splats.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/importer/formats/ply/record.h"
#include "server/importer/formats/scan.h"
#include "server/importer/formats/splats/cloud.h"

enum { ABSENT = -1, MOST_REST = 3 * 80 }; // degree 8

// The places of its properties in a vertex.
typedef struct {
    ff_ply_reader reader;
    const ff_ply_element *vertex;
    ptrdiff_t centre[3], sizes[3], rotation[4], opacity, mean[3], rest[MOST_REST];
    size_t rest_count; // of one channel
} layout;

static ptrdiff_t place_of(const ff_ply_element *element, const char *name) {
    for (size_t at = 0; at < element->properties.count; at++) {
        const ff_ply_property *property = &element->properties.items[at];
        if (!property->is_list && ff_scan_equals(property->name, name)) {
            return (ptrdiff_t)at;
        }
    }
    return ABSENT;
}

static ptrdiff_t numbered_place(const ff_ply_element *element, const char *stem, size_t number) {
    char name[32];
    snprintf(name, sizeof name, "%s_%zu", stem, number);
    return place_of(element, name);
}

static bool is_compressed(const ff_ply_element *vertex) {
    return place_of(vertex, "packed_position") != ABSENT;
}

bool ff_ply_holds_splats(const ff_ply_header *header) {
    const ff_ply_element *vertex = ff_ply_find_element(header, "vertex");
    return vertex && !ff_ply_find_element(header, "face") &&
           (is_compressed(vertex) || place_of(vertex, "f_dc_0") != ABSENT ||
            (place_of(vertex, "scale_0") != ABSENT && place_of(vertex, "rot_0") != ABSENT));
}

// Flat splats have no third size, and some tools write a plain colour.
static bool find_layout(ff_import *import, layout *self) {
    const ff_ply_element *vertex = self->vertex;
    const bool has_color =
        ff_ply_has(vertex, FF_PLY_RED, 3) && place_of(vertex, "f_dc_0") == ABSENT;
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
        *wanted[at].place = place_of(vertex, wanted[at].name);
        if (*wanted[at].place == ABSENT && !wanted[at].optional) {
            return ff_import_refuse(import, "the PLY file's Gaussian splats lack the property %s",
                                    wanted[at].name);
        }
    }
    size_t count = 0;
    while (count < MOST_REST &&
           (self->rest[count] = numbered_place(vertex, "f_rest", count)) != ABSENT) {
        count++;
    }
    self->rest_count = count / 3;
    const size_t bands = (size_t)sqrt((double)self->rest_count + 1);
    return count == 3 * (bands * bands - 1) ||
           ff_import_refuse(import,
                            "the PLY file's Gaussian splats have %zu f_rest properties in a row; "
                            "spherical harmonics of degree 1, 2 and 3 have 9, 24 and 45",
                            count);
}

static double mean_color(const layout *self, int channel) {
    if (self->mean[channel] != ABSENT) {
        return 0.5 + FF_MEAN_HARMONIC * self->reader.scalars[self->mean[channel]];
    }
    const ff_ply_type type = self->vertex->color_type;
    const double white = type == FF_PLY_FLOAT32 || type == FF_PLY_FLOAT64 ? 1
                         : type == FF_PLY_UINT16                          ? UINT16_MAX
                                                                          : UINT8_MAX;
    return self->reader.values[FF_PLY_RED + channel] / white;
}

static bool read_one(void *context, size_t index, ff_read_splat *splat) {
    layout *self = context;
    if (!ff_ply_reader_next(&self->reader, self->vertex, index)) {
        return false;
    }
    const double *values = self->reader.scalars;
    const double id = self->reader.values[FF_PLY_ID];
    splat->id = id >= 0 && id <= UINT32_MAX ? (uint32_t)id : 0;
    splat->opacity = 1 / (1 + exp(-values[self->opacity]));
    for (int at = 0; at < 4; at++) {
        splat->rotation[at] = values[self->rotation[at]];
    }
    for (int at = 0; at < 3; at++) {
        splat->centre.at[at] = values[self->centre[at]];
        splat->size[at] = self->sizes[at] == ABSENT ? 0 : exp(values[self->sizes[at]]);
        splat->colors[0][at] = mean_color(self, at);
        for (size_t term = 0; term < FF_MIN(self->rest_count, FF_MOST_HARMONICS - 1); term++) {
            splat->colors[1 + term][at] = values[self->rest[at * self->rest_count + term]];
        }
    }
    return true;
}

static bool skip_to_vertices(layout *self, const ff_ply_header *header) {
    bool done = true;
    for (const ff_ply_element *other = header->elements.items; other < self->vertex; other++) {
        for (size_t index = 0; done && index < other->count; index++) {
            done = ff_ply_reader_next(&self->reader, other, index);
        }
    }
    return done;
}

bool ff_ply_read_splats(ff_import *import, const ff_ply_header *header) {
    layout self = {ff_ply_reader_start(import, header), ff_ply_find_element(header, "vertex")};
    if (is_compressed(self.vertex)) {
        return ff_import_refuse(import, "the PLY file holds compressed Gaussian splats: export "
                                        "them as plain PLY, .splat or SPZ");
    }
    bool done = find_layout(import, &self) && skip_to_vertices(&self, header);
    self.reader.scalars = calloc(self.vertex->properties.count, sizeof(double));
    done = done && (self.reader.scalars || ff_fail_memory(import->error)) &&
           ff_import_splats(import,
                            &(ff_splat_source){.count = self.vertex->count,
                                               .harmonics = 1 + (uint32_t)self.rest_count,
                                               .has_ids = ff_ply_has(self.vertex, FF_PLY_ID, 1),
                                               .read = read_one,
                                               .context = &self});
    free(self.reader.scalars);
    ff_ply_reader_release(&self.reader);
    return done;
}
