// FBX and Collada.
#include "server/importer/formats/assimp/rewrite.h"
#include "server/importer/formats/assimp/scene.h"
#include "server/importer/formats/formats.h"

enum { HEAD_SIZE = 4096 };

static bool starts_with(ff_bytes content, const char *text) {
    ff_bytes head = {content.data, FF_MIN(content.size, HEAD_SIZE)};
    return ff_scan_holds(ff_scan_trim(ff_scan_skip_bom(head)), strlen(text), text);
}

static bool recognises_fbx(ff_bytes content) {
    return starts_with(content, "Kaydara FBX Binary") ||
           ((starts_with(content, ";") || starts_with(content, "FBX")) &&
            ff_scan_holds(content, HEAD_SIZE, "FBXHeaderExtension"));
}

static bool read_fbx(ff_import *import) {
    return ff_assimp_read(import,
                          &(ff_assimp_source){FF_FBX, ff_scan_skip_bom(import->file.bytes)});
}

const ff_file_format ff_format_fbx = {.name = "FBX",
                                      .extensions = "fbx",
                                      .is_model = true,
                                      .recognises = recognises_fbx,
                                      .read = read_fbx};

static bool recognises_collada(ff_bytes content) {
    return starts_with(content, "<") && ff_scan_holds(content, HEAD_SIZE, "<COLLADA");
}

// Assimp cannot read a number that follows a space at the start of an element.
static void close_up_elements(ff_bytes rest, ff_buffer *out) {
    while (rest.size > 0) {
        const uint8_t *end = memchr(rest.data, '>', rest.size);
        size_t size = end ? (size_t)(end - rest.data) + 1 : rest.size;
        ff_buffer_append(out, rest.data, size);
        rest = ff_scan_trim(ff_scan_skip(rest, size));
    }
}

static bool read_collada(ff_import *import) {
    ff_bytes text;
    if (!ff_open_text(import, "Collada", &text)) {
        return false;
    }
    ff_buffer copy = {0};
    close_up_elements(text, &copy);
    bool done =
        copy.failed
            ? ff_fail_memory(import->error)
            : ff_assimp_read(import, &(ff_assimp_source){FF_COLLADA, ff_buffer_bytes(&copy)});
    ff_buffer_free(&copy);
    return done;
}

const ff_file_format ff_format_collada = {.name = "Collada",
                                          .extensions = "dae",
                                          .is_model = true,
                                          .recognises = recognises_collada,
                                          .read = read_collada};
