#include "server/importer/dispatch.h"

#include "protocol/paths/paths.h"
#include "server/importer/formats/formats.h"
#include "server/importer/gltf/gltf.h"
#include "server/importer/image.h"
#include "server/importer/urdf/urdf.h"

static bool read_robot(ff_import *import) {
    return ff_urdf_read(import, ff_read_file);
}

static const ff_file_format format_urdf = {.name = "URDF",
                                           .extensions = FF_URDF_EXTENSIONS,
                                           .is_model = true,
                                           .recognises = ff_urdf_recognises,
                                           .read = read_robot};

// The first that recognises the content reads it, so formats without a signature come last.
static const ff_file_format *const formats[] = {
    &ff_format_gltf,        &format_urdf,    &ff_format_ply,   &ff_format_fbx, &ff_format_collada,
    &ff_format_3mf,         &ff_format_spz,  &ff_format_splat, &ff_format_stl, &ff_format_image,
    &ff_format_environment, &ff_format_font, &ff_format_obj,
};

static const struct {
    const char *start, *advice;
} known_mistakes[] = {
    {"version https://git-lfs", "a Git LFS pointer: fetch the real file with `git lfs pull`"},
    {"<!DOCTYPE html", "a web page: download the raw file instead"},
    {"BLENDER", "a Blender file: export it as glTF"},
    {"\xabKTX 11", "a KTX 1 texture, which is not supported: convert it to KTX2 or PNG"},
    {"\x1f\x8b", "compressed with gzip: unpack it, or pack it as a zip"},
    {"\xff\xfe", "UTF-16 text: save it as UTF-8"},
    {"\xfe\xff", "UTF-16 text: save it as UTF-8"},
    {"Rar!", "a RAR archive: pack it as a zip"},
    {"7z\xbc\xaf", "a 7-Zip archive: pack it as a zip"},
    {"PK\3\4", "a zip inside a zip: upload the inner one"},
};

bool ff_names_a_model(const char *path) {
    for (size_t at = 0; at < FF_COUNT(formats); at++) {
        if (formats[at]->is_model && ff_path_has_extension(path, formats[at]->extensions)) {
            return true;
        }
    }
    return false;
}

static const char *advice_for(ff_bytes content) {
    while (content.size && (*content.data == '\n' || *content.data == '\r')) {
        content = (ff_bytes){content.data + 1, content.size - 1};
    }
    for (size_t at = 0; at < FF_COUNT(known_mistakes); at++) {
        size_t length = strlen(known_mistakes[at].start);
        if (content.size >= length &&
            strncasecmp((const char *)content.data, known_mistakes[at].start, length) == 0) {
            return known_mistakes[at].advice;
        }
    }
    return content.size ? NULL : "empty";
}

static bool refuse_unknown(ff_import *import, const char *subject) {
    ff_buffer names = {0};
    for (size_t at = 0; at < FF_COUNT(formats); at++) {
        ff_buffer_printf(&names, "%s%s", at ? ", " : "", formats[at]->name);
    }
    ff_error_set(import->error, FF_ERR_BAD_ASSET,
                 "%s is in none of the formats that can be read: %s", subject,
                 names.failed ? "" : (const char *)names.data);
    ff_buffer_free(&names);
    return false;
}

bool ff_read_file(ff_import *import) {
    const ff_file *file = &import->file;
    const char *subject = *file->path ? file->path : "the upload";
    for (size_t at = 0; at < FF_COUNT(formats) && file->bytes.size; at++) {
        if (formats[at]->recognises && formats[at]->recognises(file->bytes)) {
            return formats[at]->read(import);
        }
    }
    const char *advice = advice_for(file->bytes);
    if (advice) {
        return ff_import_refuse(import, "%s is %s", subject, advice);
    }
    for (size_t at = 0; at < FF_COUNT(formats); at++) {
        if (ff_path_has_extension(file->path, formats[at]->extensions)) {
            return formats[at]->read(import);
        }
    }
    return refuse_unknown(import, subject);
}
