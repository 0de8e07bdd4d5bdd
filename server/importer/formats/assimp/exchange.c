// FBX and Collada, which Assimp reads as they are.
#include "server/importer/formats/assimp/scene.h"
#include "server/importer/formats/formats.h"
#include "server/importer/formats/scan.h"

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

static bool read_collada(ff_import *import) {
    return ff_assimp_read(import, &(ff_assimp_source){FF_COLLADA, import->file.bytes});
}

const ff_file_format ff_format_collada = {.name = "Collada",
                                          .extensions = "dae",
                                          .is_model = true,
                                          .recognises = recognises_collada,
                                          .read = read_collada};
