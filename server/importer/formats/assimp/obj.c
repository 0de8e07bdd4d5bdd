// Wavefront OBJ.
#include "server/importer/formats/assimp/mtl.h"
#include "server/importer/formats/assimp/rewrite.h"
#include "server/importer/formats/assimp/scene.h"
#include "server/importer/formats/formats.h"

// What a corner such as 4/2/7 refers to.
enum { POSITIONS, UVS, NORMALS, REFERENCES };

typedef struct {
    ff_rewriter text;
    ff_material_library library;
    int64_t counts[REFERENCES];
    int64_t highest[REFERENCES]; // a face may come before its vertices
    size_t highest_lines[REFERENCES];
    uint64_t triangles;
    int64_t colors;  // positions that have one
    bool pad_colors; // gives the others a negative one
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
static bool check_index(obj_file *file, int kind, ff_bytes *corner) {
    const uint8_t *slash = memchr(corner->data, '/', corner->size);
    ff_bytes word = {corner->data, slash ? (size_t)(slash - corner->data) : corner->size};
    *corner = ff_scan_skip(*corner, word.size + (slash != NULL));
    if (word.size == 0) {
        return kind != POSITIONS;
    }
    bool negative = word.data[0] == '-';
    int64_t index = 0;
    for (size_t i = negative || word.data[0] == '+'; i < word.size; i++) {
        if (word.data[i] < '0' || word.data[i] > '9' || index > INT32_MAX / 10) {
            return false;
        }
        index = 10 * index + (word.data[i] - '0');
    }
    if (!negative && index > file->highest[kind]) {
        file->highest[kind] = index;
        file->highest_lines[kind] = file->text.line_number;
    }
    return index > 0 && (!negative || index <= file->counts[kind]);
}

static bool rewrite_corners(obj_file *file, const char *keyword, ff_bytes arguments) {
    const uint8_t *comment = memchr(arguments.data, '#', arguments.size);
    arguments.size = comment ? (size_t)(comment - arguments.data) : arguments.size;
    arguments = ff_scan_trim(arguments);
    size_t count = 0;
    for (ff_bytes rest = arguments; rest.size > 0; count++) {
        ff_bytes word = ff_scan_word(&rest);
        ff_bytes corner = word;
        if (!check_index(file, POSITIONS, &corner) || !check_index(file, UVS, &corner) ||
            !check_index(file, NORMALS, &corner) || corner.size > 0) {
            return ff_import_refuse(file->text.import,
                                    "\"%.*s\" on line %zu of the OBJ file names no vertex",
                                    FF_SHOW(word), file->text.line_number);
        }
    }
    // Assimp takes a face of one or two corners for a polygon, and a line of one for a segment.
    keyword = count == 1 ? "p" : count == 2 && *keyword == 'f' ? "l" : keyword;
    if (count > 0) {
        ff_write_statement(&file->text.out, keyword, arguments);
    }
    file->triangles += *keyword == 'f' ? FF_MAX(count, 2) - 2 : 0;
    return ff_import_limit(file->text.import, triangles, file->triangles);
}

// Texture coordinates and normals that are named but never given are left out by Assimp.
static bool check_references(const obj_file *file) {
    static const char *const names[REFERENCES] = {"vertex", "texture coordinate", "normal"};
    for (int kind = 0; kind < REFERENCES; kind++) {
        if (file->highest[kind] > file->counts[kind] && (kind == POSITIONS || file->counts[kind])) {
            return ff_import_refuse(
                file->text.import, "line %zu of the OBJ file uses %s %lld, but there are only %lld",
                file->highest_lines[kind], names[kind], (long long)file->highest[kind],
                (long long)file->counts[kind]);
        }
    }
    return file->counts[POSITIONS] > 0 ||
           ff_import_refuse(file->text.import, "the OBJ file has no vertices");
}

static bool rewrite_position(obj_file *file, ff_bytes arguments) {
    enum { WITH_COLOR = 6 };
    size_t written = ff_rewrite_numbers(&file->text, "v", arguments, 3, WITH_COLOR, true);
    file->counts[POSITIONS]++;
    file->colors += written == WITH_COLOR;
    if (file->pad_colors && written == 3 && !file->text.out.failed) {
        ff_buffer_truncate(&file->text.out, file->text.out.size - strlen("\n"));
        ff_buffer_append_text(&file->text.out, " -1 -1 -1\n");
    }
    return written > 0;
}

static bool rewrite_statement(obj_file *file, ff_bytes keyword, ff_bytes arguments) {
    static const char *const elements[] = {"f", "l", "p"};
    static const char *const labels[] = {"usemtl", "o", "g"};
    ff_rewriter *text = &file->text;
    if (ff_scan_equals(keyword, "v")) {
        return rewrite_position(file, arguments);
    }
    for (size_t i = 0; i < FF_COUNT(elements); i++) {
        if (ff_scan_equals(keyword, elements[i])) {
            return rewrite_corners(file, elements[i], arguments);
        }
    }
    if (ff_scan_equals(keyword, "vt")) {
        file->counts[UVS]++;
        return ff_rewrite_numbers(text, "vt", arguments, 2, 2, false);
    }
    if (ff_scan_equals(keyword, "vn")) {
        file->counts[NORMALS]++;
        return ff_rewrite_numbers(text, "vn", arguments, 3, 3, false);
    }
    for (size_t i = 0; i < FF_COUNT(labels); i++) {
        if (ff_scan_equals(keyword, labels[i]) && arguments.size > 0) {
            ff_write_statement(&text->out, labels[i], arguments);
        }
    }
    if (ff_scan_equals(keyword, "usemtl") && arguments.size > 0) {
        ff_material_library_use(&file->library, text->import, arguments);
    }
    if (ff_scan_is_among(keyword, "curv surf")) {
        ff_import_warn(text->import, "the OBJ file's curves and free-form surfaces are left out");
    }
    return !ff_scan_equals(keyword, "mtllib") ||
           ff_material_library_add(&file->library, text->import, arguments);
}

static bool rewrite(ff_import *import, obj_file *file) {
    if (!ff_rewriter_start(&file->text, import, "OBJ", "v")) {
        return false;
    }
    ff_buffer_append_text(&file->text.out, "mtllib " FF_MATERIAL_LIBRARY "\n");
    // Assimp gives the faces before any "usemtl" the library's last material.
    ff_buffer_append_text(&file->text.out, "usemtl " AI_DEFAULT_MATERIAL_NAME "\n");
    ff_bytes keyword;
    ff_bytes arguments;
    while (ff_rewriter_next(&file->text, &keyword, &arguments)) {
        if (!rewrite_statement(file, keyword, arguments)) {
            return false;
        }
    }
    return check_references(file) &&
           (!(file->text.out.failed || file->library.text.failed) || ff_fail_memory(import->error));
}

static void release(obj_file *file) {
    ff_rewriter_release(&file->text);
    ff_material_library_release(&file->library);
}

static bool read_obj(ff_import *import) {
    obj_file file = {0};
    bool done = rewrite(import, &file);
    if (done && file.colors > 0 && file.colors < file.counts[POSITIONS]) {
        // Assimp would give these colours to the first positions.
        release(&file);
        file = (obj_file){.pad_colors = true};
        done = rewrite(import, &file);
    }
    ff_assimp_source source = {FF_OBJ, ff_buffer_bytes(&file.text.out), &file.library,
                               file.text.origin};
    done = done && ff_assimp_read(import, &source);
    release(&file);
    return done;
}

const ff_file_format ff_format_obj = {.name = "OBJ",
                                      .extensions = "obj",
                                      .is_model = true,
                                      .recognises = recognises,
                                      .read = read_obj};
