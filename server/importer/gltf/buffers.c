#include "server/importer/gltf/buffers.h"

#include <meshoptimizer.h>

#include "protocol/paths/paths.h"
#include "server/importer/context/base64.h"
#include "server/importer/gltf/meshopt.h"

bool ff_gltf_is_data_uri(const char *uri) {
    return strncasecmp(uri, "data:", strlen("data:")) == 0;
}

bool ff_gltf_decode_data_uri(ff_gltf *gltf, const char *uri, ff_bytes *bytes) {
    *bytes = (ff_bytes){0};
    const char *comma = strchr(uri, ',');
    if (!comma) {
        return true;
    }
    size_t size;
    uint8_t *content = (uint8_t *)ff_path_unescape(&gltf->import->arena, comma + 1, &size);
    if (!ff_gltf_check(gltf, content || ff_fail_memory(gltf->import->error))) {
        return false;
    }
    bool encoded = memmem(uri, (size_t)(comma - uri), ";base64", strlen(";base64")) != NULL;
    *bytes = encoded ? ff_decode_base64(content, size) : (ff_bytes){content, size};
    return true;
}

static ff_bytes fetch_buffer(ff_gltf *gltf, const ff_gltf_item *buffer) {
    const char *uri = ff_gltf_text(gltf, buffer->json, "uri", NULL);
    ff_file file = {0};
    if (!uri) {
        file.bytes = buffer == gltf->buffers.items ? gltf->binary_chunk : (ff_bytes){0};
        if (!file.bytes.data) {
            ff_gltf_fail(gltf, buffer->json, "has no \"uri\", and no GLB chunk holds it");
        }
    } else if (ff_gltf_is_data_uri(uri)) {
        if (ff_gltf_decode_data_uri(gltf, uri, &file.bytes) && !file.bytes.data) {
            ff_gltf_fail(gltf, buffer->json, "has a malformed data URI");
        }
    } else if (ff_gltf_check(gltf, ff_import_find(gltf->import, uri, &file)) && !file.path) {
        ff_gltf_fail(gltf, buffer->json, "needs the file %s, which is missing from the %s", uri,
                     gltf->import->archive ? "zip"
                                           : "upload: send a zip of the model and its files");
    }
    return file.bytes;
}

// What a buffer view, or its compressed form, covers.
static ff_bytes range_of(ff_gltf *gltf, const cJSON *view) {
    ff_gltf_item *buffer =
        ff_gltf_follow(gltf, ff_gltf_require(gltf, view, "buffer"), &gltf->buffers);
    size_t offset = ff_gltf_integer(gltf, view, "byteOffset", 0);
    size_t size = ff_gltf_required_integer(gltf, view, "byteLength");
    if (buffer && !buffer->made) {
        size_t declared = ff_gltf_integer(gltf, buffer->json, "byteLength", 0);
        ff_bytes *bytes = FF_GLTF_RECORDS(gltf, ff_bytes, 1);
        if (bytes) {
            *bytes = fetch_buffer(gltf, buffer);
            buffer->made = bytes;
        }
        if (bytes && bytes->size < declared) {
            ff_gltf_fail(gltf, buffer->json, "is cut short: it has %zu of its %zu bytes",
                         bytes->size, declared);
        }
    }
    const ff_bytes *bytes = buffer && !gltf->failed ? buffer->made : NULL;
    if (bytes && offset + size > bytes->size) {
        ff_gltf_fail(gltf, view, "ends at byte %zu of a buffer of %zu", offset + size, bytes->size);
    }
    return bytes && !gltf->failed ? (ff_bytes){bytes->data + offset, size} : (ff_bytes){0};
}

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL, FILTER_COLOR };

// meshoptimizer aborts on anything else.
static bool suits_meshopt(int mode, int filter, size_t stride, size_t count) {
    enum { WIDEST_VERTEX = 256 };
    if (mode != MODE_ATTRIBUTES) {
        return filter == FILTER_NONE && (stride == 2 || stride == 4) &&
               (mode == MODE_INDICES || count % 3 == 0);
    }
    return stride && stride % 4 == 0 && stride <= WIDEST_VERTEX &&
           ((filter != FILTER_OCTAHEDRAL && filter != FILTER_COLOR) || stride <= 8) &&
           (filter != FILTER_QUATERNION || stride == 8);
}

static ff_bytes decode_meshopt(ff_gltf *gltf, const cJSON *compression) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE",        "OCTAHEDRAL", "QUATERNION",
                                          "EXPONENTIAL", "COLOR",      NULL};
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        ff_meshopt_decode_vertices, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const unfilters[])(void *, size_t, size_t) = {
        NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp,
        ff_meshopt_unfilter_colors};
    ff_bytes packed = range_of(gltf, compression);
    size_t stride = ff_gltf_required_integer(gltf, compression, "byteStride");
    size_t count = ff_gltf_required_integer(gltf, compression, "count");
    int mode = ff_gltf_choice(gltf, compression, "mode", modes);
    int filter = ff_gltf_choice(gltf, compression, "filter", filters);
    if (!suits_meshopt(mode, filter, stride, count)) {
        ff_gltf_fail(gltf, compression,
                     "has a byteStride or count that its mode and filter forbid");
    }
    uint8_t *plain = ff_gltf_allocate(gltf, count, stride, true);
    if (plain && decoders[mode](plain, count, stride, packed.data, packed.size) != 0) {
        ff_gltf_fail(gltf, compression, "has data that cannot be decompressed");
    } else if (plain && unfilters[filter]) {
        unfilters[filter](plain, count, stride);
    }
    return (ff_bytes){plain, count * stride};
}

const ff_gltf_view *ff_gltf_view_of(ff_gltf *gltf, const cJSON *object) {
    ff_gltf_item *item =
        ff_gltf_follow(gltf, ff_gltf_require(gltf, object, "bufferView"), &gltf->buffer_views);
    ff_gltf_view *view = item && !item->made ? FF_GLTF_RECORDS(gltf, ff_gltf_view, 1) : NULL;
    if (view) {
        const cJSON *compression = ff_gltf_extension(gltf, item->json, "KHR_meshopt_compression");
        compression = compression ? compression
                                  : ff_gltf_extension(gltf, item->json, "EXT_meshopt_compression");
        view->stride = ff_gltf_integer(gltf, item->json, "byteStride", 0);
        view->bytes = compression ? decode_meshopt(gltf, compression) : range_of(gltf, item->json);
        item->made = view;
    }
    return item && !gltf->failed ? item->made : NULL;
}
