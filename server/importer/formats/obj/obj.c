// Wavefront OBJ.
#include <ctype.h>
#include <stdlib.h>

#include "server/importer/formats/builder/builder.h"
#include "server/importer/formats/formats.h"
#include "server/importer/formats/obj/mtl.h"
#include "server/importer/formats/statements.h"

// What a corner such as 4/2/7 refers to.
enum { REFERENCES = 3 };
static const struct {
    ff_corner_kind kind;
    const char *noun;
} references[REFERENCES] = {{FF_CORNER_POSITION, "vertex"},
                            {FF_CORNER_UV, "texture coordinate"},
                            {FF_CORNER_NORMAL, "normal"}};

typedef struct {
    ff_import *import;
    ff_statements text;
    ff_polygons polygons;
    ff_material_library library;
    FF_ARRAY(const char *) parts;
    ff_map parts_by_name;         // to the part's number
    ff_map objects;               // the names that came with "o"
    FF_ARRAY(uint32_t) colors;    // of the positions, up to the last that has one
    uint32_t highest[REFERENCES]; // a face may come before its vertices
    size_t highest_lines[REFERENCES];
} obj_file;

static bool recognises(ff_bytes content) {
    enum { HEAD_SIZE = 1 << 16 };
    ff_bytes head = ff_scan_skip_bom((ff_bytes){content.data, FF_MIN(content.size, HEAD_SIZE)});
    while (head.size > 0) {
        ff_bytes line = ff_scan_line(&head);
        ff_bytes keyword = ff_scan_word(&line);
        if (ff_scan_equals(keyword, "v")) {
            return ff_scan_loose_number(ff_scan_word(&line), &(double){0});
        }
        if (keyword.size > 0 && keyword.data[0] != '#' &&
            !ff_scan_is_among(keyword, "mtllib usemtl o g s vn vt")) {
            break;
        }
    }
    return false;
}

// Reads one of a corner's indices, which may be absent, and the slash after it.
static bool read_index(obj_file *file, int reference, ff_bytes *rest, ff_corner *corner) {
    ff_corner_kind kind = references[reference].kind;
    bool negative = rest->size && rest->data[0] == '-';
    size_t size = negative || (rest->size && rest->data[0] == '+');
    uint32_t index = 0;
    for (; size < rest->size && rest->data[size] != '/'; size++) {
        if (!isdigit(rest->data[size]) || index > INT32_MAX / 10) {
            return false;
        }
        index = 10 * index + (rest->data[size] - '0');
    }
    *rest = ff_scan_skip(*rest, size + (size < rest->size));
    if (index == 0) {
        return kind != FF_CORNER_POSITION; // some exporters write 0 for what they lack
    }
    uint32_t count = ff_polygons_count(&file->polygons, kind);
    if (!negative && index > file->highest[reference]) {
        file->highest[reference] = index;
        file->highest_lines[reference] = file->text.line_number;
    }
    corner->of[kind] = negative ? count - index : index - 1;
    return !negative || index <= count;
}

// A name that comes again goes on with its part.
static bool enter_part(obj_file *file, ff_bytes name) {
    ff_import *import = file->import;
    const uint32_t *known = ff_map_get(&file->parts_by_name, name.data, name.size);
    file->polygons.tags.part = known ? *known : (uint32_t)file->parts.count;
    if (known || !ff_import_limit(import, nodes, file->parts.count + 1)) {
        return known != NULL;
    }
    const char *kept = ff_arena_printf(&import->arena, "%.*s", (int)name.size, name.data);
    void *number = ff_arena_copy(&import->arena, &file->polygons.tags.part, sizeof(uint32_t));
    const char **added = kept && number ? ff_array_push(&file->parts) : NULL;
    if (added) {
        *added = kept;
    }
    return (added && ff_map_put(&file->parts_by_name, name.data, name.size, number)) ||
           ff_fail_memory(import->error);
}

static bool read_elements(obj_file *file, ff_run run, ff_bytes arguments) {
    const uint8_t *comment = memchr(arguments.data, '#', arguments.size);
    arguments.size = comment ? (size_t)(comment - arguments.data) : arguments.size;
    for (ff_bytes word; (word = ff_scan_word(&arguments)).size > 0;) {
        ff_bytes rest = word;
        ff_corner corner = FF_CORNER_AT(0);
        if (!read_index(file, 0, &rest, &corner) || !read_index(file, 1, &rest, &corner) ||
            !read_index(file, 2, &rest, &corner) || rest.size > 0) {
            return ff_import_refuse(file->import,
                                    "\"%.*s\" on line %zu of the OBJ file names no vertex",
                                    FF_SHOW(word), file->text.line_number);
        }
        if (!ff_polygons_add_corner(&file->polygons, corner)) {
            return false;
        }
    }
    return (file->parts.count || enter_part(file, ff_scan_text(""))) &&
           ff_polygons_end(&file->polygons, run);
}

// Gives a position its colour; those before it have one already, or never will.
static bool add_color(obj_file *file, size_t position, const double rgb[3]) {
    if (!ff_array_reserve(&file->colors, position + 1)) {
        return ff_fail_memory(file->import->error);
    }
    while (file->colors.count < position) {
        file->colors.items[file->colors.count++] = FF_NO_INDEX;
    }
    file->colors.items[file->colors.count++] = ff_polygons_count(&file->polygons, FF_CORNER_COLOR);
    return ff_polygons_add_value(&file->polygons, FF_CORNER_COLOR, rgb);
}

// Three more numbers are a colour, which an alpha may follow. One more is the weight of a curve.
static bool read_position(obj_file *file, ff_bytes arguments) {
    double numbers[6];
    size_t count = ff_statements_numbers(&file->text, arguments, 3, FF_COUNT(numbers), numbers);
    return count > 0 &&
           (count < FF_COUNT(numbers) ||
            add_color(file, file->polygons.positions.count, numbers + 3)) &&
           ff_polygons_add_value(&file->polygons, FF_CORNER_POSITION, numbers);
}

// ZBrush lists the colours of the vertices in comments, as hexadecimal MMRRGGBB with a mask.
static bool read_polypaint(obj_file *file, ff_bytes digits) {
    enum { DIGITS = 8 };
    bool done = true;
    for (; done && digits.size >= DIGITS; digits = ff_scan_skip(digits, DIGITS)) {
        char text[DIGITS + 1] = {0};
        unsigned long word = strtoul(memcpy(text, digits.data, DIGITS), NULL, 16);
        const double rgb[] = {(uint8_t)(word >> 16) / 255.0, (uint8_t)(word >> 8) / 255.0,
                              (uint8_t)word / 255.0};
        done = add_color(file, file->colors.count, rgb);
    }
    return done;
}

static bool read_value(obj_file *file, ff_corner_kind kind, ff_bytes arguments) {
    double numbers[3] = {0};
    size_t most = ff_corner_width(kind);
    return ff_statements_numbers(&file->text, arguments, kind == FF_CORNER_UV ? 1 : most, most,
                                 numbers) &&
           ff_polygons_add_value(&file->polygons, kind, numbers);
}

static uint32_t smoothing_group(ff_bytes word) {
    double number;
    return ff_scan_number(word, &number) ? (number >= 1 ? (uint32_t)fmin(number, UINT32_MAX) : 0)
                                         : ff_scan_equals(word, "on");
}

static bool read_label(obj_file *file, ff_bytes keyword, ff_bytes arguments) {
    if (ff_scan_equals(keyword, "s")) {
        file->polygons.tags.smoothing = smoothing_group(ff_scan_word(&arguments));
    } else if (ff_scan_is_among(keyword, "curv curv2 surf")) {
        ff_import_warn(file->import, "the OBJ file's curves and free-form surfaces are left out");
    } else if (ff_scan_equals(keyword, "#MRGB")) {
        return read_polypaint(file, arguments);
    } else if (ff_scan_equals(keyword, "mtllib")) {
        return ff_material_library_add(&file->library, arguments);
    } else if (ff_scan_equals(keyword, "usemtl") && arguments.size > 0) {
        return ff_material_library_use(&file->library, arguments, &file->polygons.tags.slot);
    } else if (ff_scan_is_among(keyword, "o g") && arguments.size > 0) {
        return enter_part(file, arguments) &&
               (ff_scan_equals(keyword, "g") ||
                ff_map_put(&file->objects, arguments.data, arguments.size, file) ||
                ff_fail_memory(file->import->error));
    }
    return true;
}

static bool read_statement(obj_file *file, ff_bytes keyword, ff_bytes arguments) {
    return ff_scan_equals(keyword, "v")    ? read_position(file, arguments)
           : ff_scan_equals(keyword, "f")  ? read_elements(file, FF_RUN_POLYGON, arguments)
           : ff_scan_equals(keyword, "vt") ? read_value(file, FF_CORNER_UV, arguments)
           : ff_scan_equals(keyword, "vn") ? read_value(file, FF_CORNER_NORMAL, arguments)
           : ff_scan_equals(keyword, "l")  ? read_elements(file, FF_RUN_LINE, arguments)
           : ff_scan_equals(keyword, "p")  ? read_elements(file, FF_RUN_POINTS, arguments)
                                           : read_label(file, keyword, arguments);
}

// Texture coordinates and normals may be named though none is given.
static bool check_references(const obj_file *file) {
    for (int at = 0; at < REFERENCES; at++) {
        uint32_t count = ff_polygons_count(&file->polygons, references[at].kind);
        if (file->highest[at] > count && (at == 0 || count)) {
            return ff_import_refuse(
                file->import, "line %zu of the OBJ file uses %s %u, but there are only %u",
                file->highest_lines[at], references[at].noun, file->highest[at], count);
        }
    }
    return file->polygons.positions.count > 0 ||
           ff_import_refuse(file->import, "the OBJ file has no vertices");
}

// A file with nothing but vertices is a point cloud.
static bool add_cloud(obj_file *file) {
    ff_polygons *polygons = &file->polygons;
    bool has_normals = ff_polygons_count(polygons, FF_CORNER_NORMAL) == polygons->positions.count;
    bool done = file->parts.count || enter_part(file, ff_scan_text(""));
    for (uint32_t at = 0; done && at < polygons->positions.count; at++) {
        ff_corner corner = FF_CORNER_AT(at);
        corner.of[FF_CORNER_NORMAL] = has_normals ? at : FF_NO_INDEX;
        done = ff_polygons_add_corner(polygons, corner);
    }
    return done && ff_polygons_end(polygons, FF_RUN_POINTS);
}

static void complete_corners(obj_file *file) {
    bool has_normals = ff_polygons_count(&file->polygons, FF_CORNER_NORMAL) > 0;
    for (size_t at = 0; at < file->polygons.corners.count; at++) {
        uint32_t *of = file->polygons.corners.items[at].of;
        uint32_t position = of[FF_CORNER_POSITION];
        of[FF_CORNER_COLOR] =
            position < file->colors.count ? file->colors.items[position] : FF_NO_INDEX;
        of[FF_CORNER_NORMAL] = has_normals ? of[FF_CORNER_NORMAL] : FF_NO_INDEX;
    }
}

// Release 1.0.0 named an object by its first word.
static void add_former_names(const obj_file *file, ff_model_node *nodes) {
    for (size_t at = 0; at < file->parts.count; at++) {
        const char *name = file->parts.items[at];
        int length = (int)strcspn(name, " \t");
        if (name[length] && ff_map_get(&file->objects, FF_KEY(name))) {
            nodes[at].former_name = ff_import_name(
                file->import, ff_arena_printf(&file->import->arena, "%.*s", length, name));
        }
    }
}

static bool add_model(obj_file *file) {
    ff_import *import = file->import;
    ff_builder builder = FF_BUILDER(import);
    ff_pieces pieces;
    complete_corners(file);
    ff_material_library_check(&file->library);
    bool done =
        ff_polygons_finish(&file->polygons, &pieces) &&
        ff_builder_place_parts(&builder, pieces, (ff_names){file->parts.items, file->parts.count},
                               file->library.slots.items, file->library.slots.count);
    if (done) {
        add_former_names(file, import->nodes.items + import->nodes.count - file->parts.count);
    }
    return ff_builder_finish(&builder, done);
}

static bool read_obj(ff_import *import) {
    obj_file file = {import, .polygons = {import, .tags.slot = FF_NO_INDEX}, .library = {import}};
    ff_bytes keyword;
    ff_bytes arguments;
    bool done = ff_statements_open(&file.text, import, "OBJ");
    while (done && ff_statements_next(&file.text, &keyword, &arguments)) {
        done = read_statement(&file, keyword, arguments);
    }
    done = done && (!file.text.joined.failed || ff_fail_memory(import->error)) &&
           check_references(&file) && (file.polygons.faces.count || add_cloud(&file)) &&
           add_model(&file);
    ff_buffer_free(&file.text.joined);
    ff_polygons_release(&file.polygons);
    ff_material_library_release(&file.library);
    ff_map_free(&file.parts_by_name);
    ff_map_free(&file.objects);
    free(file.parts.items);
    free(file.colors.items);
    return done;
}

const ff_file_format ff_format_obj = {.name = "OBJ",
                                      .extensions = "obj",
                                      .is_model = true,
                                      .recognises = recognises,
                                      .read = read_obj};
