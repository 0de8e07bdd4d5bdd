// STL, binary and ASCII.
#include "server/importer/formats/assimp/rewrite.h"
#include "server/importer/formats/assimp/scene.h"
#include "server/importer/formats/formats.h"

enum { COUNT_AT = 80, HEADER_SIZE = 84, FACET_SIZE = 50, HEAD_SIZE = 1024 };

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

static bool read_binary(ff_import *import) {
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
    content.size = declared_size(content);
    return ff_import_limit(import, triangles, count) &&
           ff_assimp_read(import, &(ff_assimp_source){FF_STL, content});
}

// Assimp takes a file for binary if there is a non-ASCII byte near its start.
static void begin_solid(ff_buffer *out, ff_bytes name) {
    enum { LAST_ASCII = 127, LONGEST_NAME = 255 };
    size_t start = out->size;
    ff_write_statement(out, "solid", (ff_bytes){name.data, FF_MIN(name.size, LONGEST_NAME)});
    for (size_t i = start + strlen("solid "); i + 1 < out->size; i++) {
        out->data[i] = out->data[i] > LAST_ASCII || out->data[i] <= ' ' ? '_' : out->data[i];
    }
}

typedef struct {
    ff_rewriter text;
    ff_bytes name;   // of the solid
    bool has_facets; // it is begun at its first, because Assimp refuses an empty one
    size_t corners;  // of the facet so far
    uint64_t triangles;
} ascii_file;

static void end_solid(ascii_file *file) {
    ff_buffer_append_text(&file->text.out, file->has_facets ? "endsolid\n" : "");
    file->has_facets = false;
}

static bool rewrite_vertex(ascii_file *file, ff_bytes arguments) {
    ff_buffer *out = &file->text.out;
    if (!file->has_facets) {
        begin_solid(out, file->name);
        file->has_facets = true;
    }
    if (file->corners++ == 0) {
        ff_buffer_append_text(out, "facet normal 0 0 0\n");
        file->triangles++;
    }
    return ff_rewrite_numbers(&file->text, "vertex", arguments, 3, 3, true) &&
           ff_import_limit(file->text.import, triangles, file->triangles);
}

static bool end_facet(ascii_file *file) {
    size_t corners = file->corners;
    file->corners = 0;
    return corners == 0 || corners == 3 ||
           ff_import_refuse(
               file->text.import,
               "the facet that ends on line %zu of the STL file has %zu corners, not 3",
               file->text.line_number, corners);
}

static bool rewrite_ascii(ascii_file *file) {
    ff_bytes keyword;
    ff_bytes arguments;
    bool ended = false;
    while (ff_rewriter_next(&file->text, &keyword, &arguments)) {
        bool is_vertex = ff_scan_equals(keyword, "vertex");
        if (!(is_vertex ? rewrite_vertex(file, arguments) : end_facet(file))) {
            return false;
        }
        if (ff_scan_equals(keyword, "solid")) {
            end_solid(file);
            file->name = file->text.joined.size ? (ff_bytes){0} : arguments;
        }
        ended = !is_vertex && (ended || ff_scan_is_among(keyword, "endsolid end"));
    }
    end_solid(file);
    if (!ended) {
        ff_import_warn(file->text.import, "the STL file has no endsolid line: it may be cut short");
    }
    return end_facet(file) &&
           (file->triangles || ff_import_refuse(file->text.import, "the STL file has no facets")) &&
           (!file->text.out.failed || ff_fail_memory(file->text.import->error));
}

static bool read_stl(ff_import *import) {
    if (!is_ascii(import->file.bytes)) {
        return read_binary(import);
    }
    ascii_file file = {0};
    bool done = ff_rewriter_start(&file.text, import, "STL", "vertex") && rewrite_ascii(&file) &&
                ff_assimp_read(import, &(ff_assimp_source){FF_STL, ff_buffer_bytes(&file.text.out),
                                                           .origin = file.text.origin});
    ff_rewriter_release(&file.text);
    return done;
}

const ff_file_format ff_format_stl = {.name = "STL",
                                      .extensions = "stl",
                                      .is_model = true,
                                      .recognises = recognises,
                                      .read = read_stl};
