// A splat is four words of 32 bits, whose fields are fractions of ranges. Each 256 splats in a row
// have their ranges in one `chunk`. An `sh` element may give each splat a byte for each harmonic.
#include "server/importer/formats/ply/compressed.h"

#include <stdio.h>

#include "server/importer/formats/ply/table.h"
#include "server/importer/formats/splats/cloud.h"

enum { SPLATS_A_CHUNK = 256, MOST_HARMONIC = 4 };
enum { POSITION, SCALE, COLOR, ROTATION, WORDS, RANGED_WORDS = ROTATION };

static const char *const word_names[WORDS] = {"packed_position", "packed_scale", "packed_color",
                                              "packed_rotation"};
// Each follows "min_" and "max_".
static const char *const range_names[RANGED_WORDS][3] = {
    {"x", "y", "z"}, {"scale_x", "scale_y", "scale_z"}, {"r", "g", "b"}};

// The three fields of each word. The colour's lowest byte is the opacity.
typedef struct {
    unsigned shift, bits;
} field;

static const field fields[WORDS][3] = {[POSITION] = {{21, 11}, {11, 10}, {0, 11}},
                                       [SCALE] = {{21, 11}, {11, 10}, {0, 11}},
                                       [COLOR] = {{24, 8}, {16, 8}, {8, 8}},
                                       [ROTATION] = {{20, 10}, {10, 10}, {0, 10}}};

typedef struct {
    ff_ply_table chunks, vertices, harmonics;
    ptrdiff_t words[WORDS], ranges[RANGED_WORDS][3][2];
    bool has_color_ranges; // in older files colours run from 0 to 1
    ff_ply_rest rest;
} layout;

bool ff_ply_is_compressed(const ff_ply_element *vertex) {
    return ff_ply_place(vertex, word_names[POSITION]) != FF_PLY_ABSENT;
}

static bool find_typed(ff_import *import, const ff_ply_element *element, const char *name,
                       ff_ply_type type, ptrdiff_t *place) {
    *place = ff_ply_place(element, name);
    return (*place != FF_PLY_ABSENT && element->properties.items[*place].type == type) ||
           ff_import_refuse(import, "the PLY file's compressed splats lack the property %s %s",
                            type == FF_PLY_UINT32 ? "uint" : "float", name);
}

static bool find_words(ff_import *import, const ff_ply_element *vertex, layout *self) {
    bool found = true;
    for (int word = 0; found && word < WORDS; word++) {
        found = find_typed(import, vertex, word_names[word], FF_PLY_UINT32, &self->words[word]);
    }
    return found;
}

static bool find_ranges(ff_import *import, const ff_ply_element *chunk, layout *self) {
    self->has_color_ranges = ff_ply_place(chunk, "min_r") != FF_PLY_ABSENT;
    bool found = true;
    for (int word = 0; word < (self->has_color_ranges ? RANGED_WORDS : COLOR); word++) {
        for (int at = 0; found && at < 3 * 2; at++) {
            char name[32];
            snprintf(name, sizeof name, "%s_%s", at % 2 ? "max" : "min", range_names[word][at / 2]);
            found = find_typed(import, chunk, name, FF_PLY_FLOAT32,
                               &self->ranges[word][at / 2][at % 2]);
        }
    }
    return found;
}

static bool find_harmonics(ff_import *import, const ff_ply_element *sh, layout *self) {
    if (!ff_ply_find_rest(import, sh, &self->rest)) {
        return false;
    }
    bool bytes = self->rest.count > 0;
    for (size_t at = 0; at < 3 * self->rest.count; at++) {
        bytes &= sh->properties.items[self->rest.places[at]].type == FF_PLY_UINT8;
    }
    return bytes || ff_import_refuse(import, "the PLY file's sh element must hold f_rest "
                                             "properties of the type uchar");
}

static bool check_count(ff_import *import, const ff_ply_element *element, const char *name,
                        size_t splats, size_t wanted) {
    return (element && element->count == wanted) ||
           ff_import_refuse(import,
                            "the PLY file's %zu compressed splats need %zu \"%s\" elements, but it "
                            "has %zu",
                            splats, wanted, name, element ? element->count : 0);
}

static double fraction(uint32_t word, field part) {
    const uint32_t most = (1U << part.bits) - 1;
    return (double)(word >> part.shift & most) / most;
}

static double within_range(const layout *self, const uint32_t words[WORDS], int word, int axis) {
    const double share = fraction(words[word], fields[word][axis]);
    if (word == COLOR && !self->has_color_ranges) {
        return share;
    }
    const double *chunk = self->chunks.reader.scalars;
    const ptrdiff_t *ends = self->ranges[word][axis];
    return (1 - share) * chunk[ends[0]] + share * chunk[ends[1]];
}

// Of w, x, y and z, the highest two bits name the largest, which is positive and left out.
static void read_rotation(uint32_t word, double rotation[4]) {
    const unsigned absent = word >> 30;
    double rest = 1;
    for (unsigned at = 0; at < 3; at++) {
        const double part = (fraction(word, fields[ROTATION][at]) - 0.5) * M_SQRT2;
        rotation[(at + (at >= absent) + 3) % 4] = part;
        rest -= part * part;
    }
    rotation[(absent + 3) % 4] = sqrt(fmax(rest, 0));
}

// A byte stands for the middle of its step. The lowest and the highest hold all beyond them too,
// and stand for the range's ends.
static double harmonic(double byte) {
    const double share = byte <= 0 ? 0 : byte >= UINT8_MAX ? 1 : (byte + 0.5) / (UINT8_MAX + 1);
    return (2 * share - 1) * MOST_HARMONIC;
}

static bool read_one(void *context, size_t index, ff_read_splat *splat) {
    layout *self = context;
    if ((index % SPLATS_A_CHUNK == 0 &&
         !ff_ply_table_next(&self->chunks, index / SPLATS_A_CHUNK)) ||
        !ff_ply_table_next(&self->vertices, index) ||
        (self->rest.count && !ff_ply_table_next(&self->harmonics, index))) {
        return false;
    }
    uint32_t words[WORDS];
    for (int word = 0; word < WORDS; word++) {
        const double value = self->vertices.reader.scalars[self->words[word]];
        if (!(value >= 0 && value <= UINT32_MAX)) { // as only text can have it
            return ff_import_refuse(self->vertices.reader.import,
                                    "the %s of PLY vertex %zu is %g, which is no uint",
                                    word_names[word], index, value);
        }
        words[word] = (uint32_t)value;
    }
    read_rotation(words[ROTATION], splat->rotation);
    splat->opacity = fraction(words[COLOR], (field){0, 8});
    for (int at = 0; at < 3; at++) {
        splat->centre.at[at] = within_range(self, words, POSITION, at);
        splat->size[at] = exp(within_range(self, words, SCALE, at));
        splat->colors[0][at] = within_range(self, words, COLOR, at);
        const ptrdiff_t *places = self->rest.places + at * self->rest.count;
        for (size_t term = 0; term < FF_MIN(self->rest.count, FF_MOST_HARMONICS - 1); term++) {
            splat->colors[1 + term][at] = harmonic(self->harmonics.reader.scalars[places[term]]);
        }
    }
    return true;
}

bool ff_ply_read_compressed(ff_import *import, const ff_ply_header *header,
                            const ff_ply_element *vertex) {
    const ff_ply_element *chunk = ff_ply_find_element(header, "chunk");
    const ff_ply_element *sh = ff_ply_find_element(header, "sh");
    const size_t count = vertex->count;
    layout self = {0};
    const bool done =
        find_words(import, vertex, &self) &&
        check_count(import, chunk, "chunk", count, (count - 1) / SPLATS_A_CHUNK + 1) &&
        find_ranges(import, chunk, &self) &&
        ff_ply_table_open(import, header, chunk, &self.chunks) &&
        ff_ply_table_open(import, header, vertex, &self.vertices) &&
        (!sh || (check_count(import, sh, "sh", count, count) && find_harmonics(import, sh, &self) &&
                 ff_ply_table_open(import, header, sh, &self.harmonics))) &&
        ff_import_splats(import, &(ff_splat_source){.count = count,
                                                    .harmonics = 1 + (uint32_t)self.rest.count,
                                                    .read = read_one,
                                                    .context = &self});
    ff_ply_table_close(&self.chunks);
    ff_ply_table_close(&self.vertices);
    ff_ply_table_close(&self.harmonics);
    return done;
}
