#include "server/importer/formats/ply/header.h"

#include <stdlib.h>

#include "server/importer/formats/scan.h"

enum { MOST_ELEMENTS = 256 };

// Each entry lists the names in use for one meaning.
static const char *const encoding_names[] = {[FF_PLY_ASCII] = "ascii",
                                             [FF_PLY_LITTLE_ENDIAN] = "binary_little_endian",
                                             [FF_PLY_BIG_ENDIAN] = "binary_big_endian"};

static const char *const type_names[] = {
    [FF_PLY_INT8] = "char int8",        [FF_PLY_UINT8] = "uchar uint8",
    [FF_PLY_INT16] = "short int16",     [FF_PLY_UINT16] = "ushort uint16",
    [FF_PLY_INT32] = "int int32",       [FF_PLY_UINT32] = "uint uint32",
    [FF_PLY_FLOAT32] = "float float32", [FF_PLY_INT64] = "int64",
    [FF_PLY_UINT64] = "uint64",         [FF_PLY_FLOAT64] = "double float64"};

static const char *const role_names[FF_PLY_ROLES] = {
    [FF_PLY_IGNORED] = "",
    [FF_PLY_X] = "x",
    [FF_PLY_Y] = "y",
    [FF_PLY_Z] = "z",
    [FF_PLY_NX] = "nx normal_x",
    [FF_PLY_NY] = "ny normal_y",
    [FF_PLY_NZ] = "nz normal_z",
    [FF_PLY_RED] = "red r diffuse_red",
    [FF_PLY_GREEN] = "green g diffuse_green",
    [FF_PLY_BLUE] = "blue b diffuse_blue",
    [FF_PLY_U] = "u s texture_u texture_s",
    [FF_PLY_V] = "v t texture_v texture_t",
    [FF_PLY_ID] = "object_id objectid instance_id",
    [FF_PLY_TEXTURE] = "texnumber",
    [FF_PLY_FROM] = "vertex1",
    [FF_PLY_TO] = "vertex2",
    [FF_PLY_CORNERS] = "vertex_indices vertex_index",
    [FF_PLY_CORNER_UVS] = "texcoord",
};

// The entry that lists `word`, or -1.
static int look_up(const char *const *entries, size_t count, ff_bytes word) {
    for (size_t i = 0; i < count; i++) {
        if (ff_scan_is_among(word, entries[i])) {
            return (int)i;
        }
    }
    return -1;
}

static bool read_type(ff_import *import, ff_bytes word, ff_ply_type *type) {
    int found = look_up(type_names, FF_COUNT(type_names), word);
    *type = (ff_ply_type)found;
    return found >= 0 || ff_import_refuse(import, "\"%.*s\" is not a PLY type", FF_SHOW(word));
}

static bool read_property(ff_import *import, ff_ply_header *header, ff_bytes line) {
    if (header->elements.count == 0) {
        return ff_import_refuse(import, "a property comes before any element");
    }
    ff_ply_element *element = &header->elements.items[header->elements.count - 1];
    ff_ply_property property = {0};
    ff_bytes word = ff_scan_word(&line);
    if (ff_scan_equals(word, "list")) {
        property.is_list = true;
        if (!read_type(import, ff_scan_word(&line), &property.count_type)) {
            return false;
        }
        word = ff_scan_word(&line);
    }
    if (!read_type(import, word, &property.type)) {
        return false;
    }
    property.name = ff_scan_word(&line);
    int role = look_up(role_names, FF_PLY_ROLES, property.name);
    bool is_vertex = ff_scan_equals(element->name, "vertex");
    if (role > 0 && property.is_list == (role >= FF_PLY_CORNERS) &&
        !(property.is_list && is_vertex) && !ff_ply_has(element, (ff_ply_role)role, 1)) {
        property.role = (ff_ply_role)role;
        element->roles |= 1U << role;
        element->color_type = role == FF_PLY_RED ? property.type : element->color_type;
    }
    ff_ply_property *added = ff_array_push(&element->properties);
    if (!added) {
        return ff_fail_memory(import->error);
    }
    *added = property;
    return true;
}

static bool read_element(ff_import *import, ff_ply_header *header, ff_bytes line) {
    ff_bytes name = ff_scan_word(&line);
    double count = 0;
    if (!ff_scan_number(ff_scan_word(&line), &count) || count != floor(count) || count < 0 ||
        count >= UINT32_MAX) {
        return ff_import_refuse(import, "the count of element \"%.*s\" is missing or absurd",
                                FF_SHOW(name));
    }
    if (header->elements.count == MOST_ELEMENTS) {
        return ff_import_refuse(import, "there are more than %d kinds of element", MOST_ELEMENTS);
    }
    ff_ply_element *element = ff_array_push(&header->elements);
    if (!element) {
        return ff_fail_memory(import->error);
    }
    *element = (ff_ply_element){.name = name, .count = (size_t)count};
    return true;
}

static bool read_comment(ff_import *import, ff_ply_header *header, ff_bytes line) {
    if (!ff_scan_equals(ff_scan_word(&line), "TextureFile")) {
        return true;
    }
    line = ff_scan_trim(line);
    const char *path = ff_arena_printf(&import->arena, "%.*s", (int)line.size, line.data);
    const char **added = path ? ff_array_push(&header->textures) : NULL;
    if (!added) {
        return ff_fail_memory(import->error);
    }
    *added = path;
    return true;
}

// Other lines, such as obj_info, are remarks.
static bool read_line(ff_import *import, ff_ply_header *header, ff_bytes keyword, ff_bytes line) {
    if (ff_scan_equals(keyword, "format")) {
        ff_bytes word = ff_scan_word(&line);
        int found = look_up(encoding_names, FF_COUNT(encoding_names), word);
        header->encoding = (ff_ply_encoding)found;
        return found >= 0 ||
               ff_import_refuse(import, "\"%.*s\" is not a PLY format", FF_SHOW(word));
    }
    if (ff_scan_equals(keyword, "element")) {
        return read_element(import, header, line);
    }
    if (ff_scan_equals(keyword, "property")) {
        return read_property(import, header, line);
    }
    return !ff_scan_equals(keyword, "comment") || read_comment(import, header, line);
}

// Refuses huge counts before any memory is spent on them.
static bool check_size(ff_import *import, ff_ply_header *header) {
    size_t left = header->body.size;
    for (size_t i = 0; i < header->elements.count; i++) {
        ff_ply_element *element = &header->elements.items[i];
        size_t least = 0;
        for (size_t k = 0; k < element->properties.count; k++) {
            const ff_ply_property *property = &element->properties.items[k];
            ff_ply_type type = property->is_list ? property->count_type : property->type;
            least += header->encoding == FF_PLY_ASCII ? 1 : ff_ply_type_size(type);
        }
        if (least == 0) {
            element->count = 0;
        } else if (element->count > left / least) {
            return ff_import_refuse(import,
                                    "the PLY file is cut short: it has no room for %zu \"%.*s\" "
                                    "elements",
                                    element->count, FF_SHOW(element->name));
        }
        left -= element->count * least;
    }
    return true;
}

bool ff_ply_recognises(ff_bytes content) {
    enum { START_SIZE = 16 };
    ff_bytes start = ff_scan_skip_bom((ff_bytes){content.data, FF_MIN(content.size, START_SIZE)});
    return ff_scan_equals(ff_scan_word(&start), "ply");
}

bool ff_ply_header_read(ff_import *import, ff_ply_header *header) {
    *header = (ff_ply_header){0};
    if (!ff_ply_recognises(import->file.bytes)) {
        return ff_import_refuse(import, "a PLY file begins with the line \"ply\"");
    }
    ff_bytes rest = import->file.bytes;
    size_t ending = 0;
    while (rest.size > 0) {
        ff_bytes line = ff_scan_line(&rest);
        const uint8_t *line_end = line.data + line.size;
        ff_bytes keyword = ff_scan_word(&line);
        header->lines++;
        if (ff_scan_equals(keyword, "end_header")) {
            // After lone CRs, a first data byte of 10 is no line feed.
            bool lone_returns =
                ending == 1 && rest.data - line_end == 2 && keyword.data[-1] == '\r';
            header->body = (ff_bytes){rest.data - lone_returns, rest.size + lone_returns};
            return check_size(import, header);
        }
        ending = (size_t)(rest.data - line_end);
        if (!read_line(import, header, keyword, line)) {
            return ff_fail(import->error, import->error->code, "line %zu of the PLY header: %s",
                           header->lines, import->error->detail);
        }
    }
    return ff_import_refuse(import, "the PLY header is cut short: it has no end_header line");
}

const ff_ply_element *ff_ply_find_element(const ff_ply_header *header, const char *name) {
    for (size_t i = 0; i < header->elements.count; i++) {
        const ff_ply_element *element = &header->elements.items[i];
        if (ff_scan_equals(element->name, name) && element->count > 0) {
            return element;
        }
    }
    return NULL;
}

void ff_ply_header_release(ff_ply_header *header) {
    for (size_t i = 0; i < header->elements.count; i++) {
        free(header->elements.items[i].properties.items);
    }
    free(header->elements.items);
    free(header->textures.items);
    *header = (ff_ply_header){0};
}
