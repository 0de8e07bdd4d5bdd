// STL, binary and ASCII.
#include <stdlib.h>

#include "server/importer/formats/builder/builder.h"
#include "server/importer/formats/formats.h"
#include "server/importer/formats/statements.h"

enum {
    COUNT_AT = 80,
    HEADER_SIZE = 84,
    FACET_SIZE = 50,
    CORNERS_AT = 12,
    COLOR_AT = 48,
    HEAD_SIZE = 1024
};

static uint64_t declared_facets(ff_bytes content) {
    uint32_t count = 0;
    if (content.size >= HEADER_SIZE) {
        memcpy(&count, content.data + COUNT_AT, sizeof count);
    }
    return count;
}

static uint64_t declared_size(ff_bytes content) {
    return HEADER_SIZE + FACET_SIZE * declared_facets(content);
}

// Binary files often begin with "solid" too, but their count holds a zero byte.
static bool is_ascii(ff_bytes content) {
    ff_bytes head = ff_scan_skip_bom((ff_bytes){content.data, FF_MIN(content.size, HEAD_SIZE)});
    head = ff_scan_trim_end(head);
    return declared_size(content) != content.size && !memchr(head.data, '\0', head.size) &&
           ff_scan_equals(ff_scan_word(&head), "solid");
}

static bool recognises(ff_bytes content) {
    return (declared_facets(content) > 0 && declared_size(content) == content.size) ||
           is_ascii(content);
}

typedef struct {
    ff_import *import;
    ff_polygons polygons;
    FF_ARRAY(const char *) solids;
} stl_file;

static bool add_corner(stl_file *file, const double position[3], uint32_t color) {
    ff_corner corner = FF_CORNER_AT((uint32_t)file->polygons.positions.count);
    corner.of[FF_CORNER_COLOR] = color;
    return ff_polygons_add_value(&file->polygons, FF_CORNER_POSITION, position) &&
           ff_polygons_add_corner(&file->polygons, corner);
}

static bool begin_solid(stl_file *file, ff_bytes name) {
    const char *kept = ff_arena_printf(&file->import->arena, "%.*s", (int)name.size, name.data);
    const char **added = kept ? ff_array_push(&file->solids) : NULL;
    if (!added) {
        return ff_fail_memory(file->import->error);
    }
    *added = kept;
    file->polygons.tags.part = (uint32_t)file->solids.count - 1;
    return ff_import_limit(file->import, nodes, file->solids.count);
}

static uint16_t color_word(ff_bytes content, size_t facet) {
    uint16_t word;
    memcpy(&word, content.data + HEADER_SIZE + FACET_SIZE * facet + COLOR_AT, sizeof word);
    return word;
}

// A facet's spare word holds five bits a channel, and a flag in its highest bit. VisCAM and
// SolidView keep blue lowest, and set the flag for a colour. Magics writes "COLOR=" and the
// solid's colour in the header, keeps red lowest, and clears the flag. MeshLab writes Magics's
// header after "VCG", but sets the flag.
typedef struct {
    const uint8_t *solid; // RGBA, or NULL
    unsigned own_flag;
    bool has_own; // a file in which every word is 0 has no black facets
} color_convention;

static color_convention find_convention(ff_bytes content) {
    static const char key[] = "COLOR=";
    const uint8_t *found = memmem(content.data, COUNT_AT - 4, key, strlen(key));
    color_convention convention = {found ? found + strlen(key) : NULL,
                                   !found || memcmp(content.data, "VCG", strlen("VCG")) == 0};
    for (size_t at = 0; !convention.has_own && at < declared_facets(content); at++) {
        convention.has_own = color_word(content, at) != 0;
    }
    return convention;
}

// False if the facet has no colour.
static bool read_color(color_convention convention, unsigned word, double rgb[3]) {
    enum { BITS = 5, BRIGHTEST = 31 };
    bool own = convention.has_own && word >> 3 * BITS == convention.own_flag;
    for (int channel = 0; channel < 3 && (own || convention.solid); channel++) {
        int place = convention.solid ? channel : 2 - channel;
        rgb[channel] = own ? (double)(word >> BITS * place & BRIGHTEST) / BRIGHTEST
                           : (double)convention.solid[channel] / UINT8_MAX;
    }
    return own || convention.solid;
}

static bool read_facets(stl_file *file, ff_bytes content) {
    color_convention convention = find_convention(content);
    bool done = begin_solid(file, ff_scan_text(""));
    for (size_t at = 0; done && at < declared_facets(content); at++) {
        float corners[3][3];
        memcpy(corners, content.data + HEADER_SIZE + FACET_SIZE * at + CORNERS_AT, sizeof corners);
        double rgb[3];
        uint32_t color = FF_NO_INDEX;
        if (read_color(convention, color_word(content, at), rgb)) {
            color = ff_polygons_count(&file->polygons, FF_CORNER_COLOR);
            done = ff_polygons_add_value(&file->polygons, FF_CORNER_COLOR, rgb);
        }
        for (int corner = 0; done && corner < 3; corner++) {
            done = add_corner(file, ff_vec3_of(corners[corner]).at, color);
        }
        done = done && ff_polygons_end(&file->polygons, FF_RUN_POLYGON);
    }
    return done;
}

static bool read_binary(stl_file *file) {
    ff_import *import = file->import;
    ff_bytes content = import->file.bytes;
    uint64_t count = declared_facets(content);
    if (declared_size(content) > content.size) {
        return ff_import_refuse(
            import,
            "the STL file is cut short or is not STL: it does not begin with "
            "\"solid\", and its %zu bytes cannot hold a header and %u triangles",
            content.size, (unsigned)count);
    }
    if (count == 0) {
        return ff_import_refuse(import, "the STL file's header counts no triangles");
    }
    if (content.size - declared_size(content) >= FACET_SIZE) {
        ff_import_warn(import, "the STL file goes on after the %u triangles that its header counts",
                       (unsigned)count);
    }
    return ff_import_limit(import, triangles, count) && read_facets(file, content);
}

static bool end_facet(stl_file *file, const ff_statements *text) {
    size_t corners = file->polygons.corners.count - file->polygons.ended;
    return corners == 0 || corners >= 3
               ? ff_polygons_end(&file->polygons, FF_RUN_POLYGON)
               : ff_import_refuse(
                     file->import,
                     "the facet that ends on line %zu of the STL file has %zu corners, not 3",
                     text->line_number, corners);
}

static bool read_statements(stl_file *file, ff_statements *text) {
    ff_bytes keyword;
    ff_bytes arguments;
    bool ended = false;
    bool done = true;
    while (done && ff_statements_next(text, &keyword, &arguments)) {
        double position[3];
        if (ff_scan_equals(keyword, "vertex")) {
            done = ff_statements_numbers(text, arguments, 3, 3, position) &&
                   add_corner(file, position, FF_NO_INDEX);
            ended = false;
        } else if (keyword.size && keyword.data[0] != '#') {
            done = end_facet(file, text) &&
                   (!ff_scan_equals(keyword, "solid") || begin_solid(file, arguments));
            ended = ended || ff_scan_equals(keyword, "endsolid") || ff_scan_equals(keyword, "end");
        }
    }
    if (!ended) {
        ff_import_warn(file->import, "the STL file has no endsolid line: it may be cut short");
    }
    return done && (!text->joined.failed || ff_fail_memory(file->import->error)) &&
           end_facet(file, text) &&
           (file->polygons.faces.count ||
            ff_import_refuse(file->import, "the STL file has no facets"));
}

// Release 1.0.0 had underscores for all but printable ASCII.
static const char *former_name_of(ff_import *import, const char *name) {
    enum { LONGEST = 255, LAST_ASCII = 127 };
    char *former = ff_arena_printf(&import->arena, "%.*s", LONGEST, name);
    for (char *at = former; at && *at; at++) {
        *at = (char)((uint8_t)*at > LAST_ASCII || *at <= ' ' ? '_' : *at);
    }
    return former;
}

static bool read_stl(ff_import *import) {
    stl_file file = {import, {import}};
    ff_statements text = {0};
    ff_builder builder = FF_BUILDER(import);
    ff_pieces pieces;
    size_t first_node = import->nodes.count;
    bool ascii = is_ascii(import->file.bytes);
    bool done = (ascii ? ff_statements_open(&text, import, "STL") && read_statements(&file, &text)
                       : read_binary(&file)) &&
                ff_polygons_finish(&file.polygons, &pieces) &&
                ff_builder_place_parts(&builder, pieces,
                                       (ff_names){file.solids.items, file.solids.count}, NULL, 0);
    for (size_t at = 0; done && ascii && at < file.solids.count; at++) {
        import->nodes.items[first_node + at].former_name =
            former_name_of(import, file.solids.items[at]);
    }
    ff_buffer_free(&text.joined);
    ff_polygons_release(&file.polygons);
    free(file.solids.items);
    return ff_builder_finish(&builder, done);
}

const ff_file_format ff_format_stl = {.name = "STL",
                                      .extensions = "stl",
                                      .is_model = true,
                                      .recognises = recognises,
                                      .read = read_stl};
