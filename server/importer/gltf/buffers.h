// The bytes of a glTF file's buffers, views and data URIs. They last as long as the import.
#pragma once

#include "server/importer/gltf/document.h"

typedef struct {
    ff_bytes bytes;
    uint32_t stride; // 0: packed
} ff_gltf_view;

// The view that the object's "bufferView" names, decompressed. NULL on failure.
const ff_gltf_view *ff_gltf_view_of(ff_gltf *gltf, const cJSON *object);

bool ff_gltf_is_data_uri(const char *uri);
// `bytes->data` is NULL if the URI is malformed, which is for the caller to report.
bool ff_gltf_decode_data_uri(ff_gltf *gltf, const char *uri, ff_bytes *bytes);
