// The container, the version and the extensions of a glTF file.
#include "server/importer/gltf/gltf.h"

#include "server/importer/gltf/readers.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

static const char *const supported_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
};

static bool starts_with(ff_bytes bytes, const char *start) {
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

static bool recognises(ff_bytes content) {
    size_t at = starts_with(content, "\xef\xbb\xbf") ? 3 : 0;
    while (at < content.size && content.data[at] && strchr(" \t\r\n", content.data[at])) {
        at++;
    }
    return starts_with(content, "glTF") ||
           (at < content.size && content.data[at] == '{' &&
            memmem(content.data, content.size, "\"asset\"", strlen("\"asset\"")));
}

static uint32_t word_at(ff_bytes bytes, size_t offset) {
    uint32_t word;
    memcpy(&word, bytes.data + offset, sizeof word);
    return word;
}

static bool refuse_version(ff_import *import, const char *version) {
    return ff_fail(import->error, FF_ERR_UNSUPPORTED,
                   "the file is glTF %s, and only glTF 2 can be read: export it again", version);
}

static bool split_glb(ff_import *import, ff_bytes file, ff_bytes *json, ff_bytes *binary) {
    if (file.size < GLB_HEADER_SIZE + CHUNK_HEADER_SIZE) {
        return ff_import_refuse(import, "the GLB file is cut short: it has %zu bytes", file.size);
    }
    if (word_at(file, 4) != 2) {
        return refuse_version(import, word_at(file, 4) == 1 ? "1" : "of an unknown version");
    }
    size_t end = word_at(file, 8);
    if (end > file.size) {
        return ff_import_refuse(import, "the GLB file is cut short: it has %zu of its %zu bytes",
                                file.size, end);
    }
    *json = (ff_bytes){0};
    for (size_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= end;) {
        ff_bytes chunk = {file.data + at + CHUNK_HEADER_SIZE, word_at(file, at)};
        const uint8_t *type = file.data + at + 4;
        at += CHUNK_HEADER_SIZE + chunk.size;
        if (at > file.size) {
            return ff_import_refuse(import, "a chunk of the GLB file runs past its end");
        }
        if (!json->data && memcmp(type, "JSON", 4) == 0) {
            *json = chunk;
        } else if (!binary->data && memcmp(type, "BIN", 4) == 0) {
            *binary = chunk;
        }
    }
    while (json->size && !json->data[json->size - 1]) {
        json->size--; // it should be padded with spaces, but some exporters use zeros
    }
    return json->data || ff_import_refuse(import, "the GLB file has no JSON chunk");
}

static cJSON *parse(ff_import *import, ff_bytes text) {
    // The daemon's JSON limits are meant for requests. A model's JSON may hold all its data.
    ff_limits limits = FF_DEFAULT_LIMITS;
    limits.json_bytes = text.size;
    limits.json_values = FF_MAX(limits.json_values, import->job->limits.json_values);
    ff_error *error = import->error;
    cJSON *root = ff_json_parse(text, &limits, error);
    if (!root && error->code != FF_ERR_OUT_OF_MEMORY) {
        ff_error_set(error, error->code == FF_ERR_OVER_LIMIT ? error->code : FF_ERR_BAD_ASSET,
                     "the glTF file's JSON cannot be read: %s", error->detail);
    }
    return root;
}

static bool is_supported(const char *extension) {
    for (size_t at = 0; at < FF_COUNT(supported_extensions); at++) {
        if (strcmp(extension, supported_extensions[at]) == 0) {
            return true;
        }
    }
    return false;
}

static void check_extensions(ff_gltf *gltf, const char *key, bool required) {
    ff_buffer missing = {0};
    const cJSON *list = ff_gltf_list(gltf, gltf->root, key);
    FF_JSON_EACH(item, list) {
        const char *name = cJSON_GetStringValue(item);
        if (!name) {
            ff_gltf_fail(gltf, item, "is not a string");
        } else if (!is_supported(name) && required) {
            ff_buffer_printf(&missing, "%s%s", missing.size ? ", " : "", name);
        } else if (!is_supported(name)) {
            ff_import_warn(gltf->import, "the glTF extension %s is not supported, and is ignored",
                           name);
        }
    }
    if (missing.data || missing.failed) {
        ff_gltf_check(gltf, ff_fail(gltf->import->error, FF_ERR_UNSUPPORTED,
                                    "the file requires a glTF extension that is not supported: %s",
                                    missing.data ? (const char *)missing.data : ""));
    }
    ff_buffer_free(&missing);
}

static void check_version(ff_gltf *gltf) {
    const cJSON *version = ff_json_member(ff_gltf_require(gltf, gltf->root, "asset"), "version");
    const char *text = cJSON_GetStringValue(version);
    if (text && (text[0] != '2' || (text[1] && text[1] != '.'))) {
        ff_gltf_check(gltf, refuse_version(gltf->import, text));
    } else if (!text && cJSON_IsObject(ff_json_member(gltf->root, "nodes"))) {
        ff_gltf_check(gltf, refuse_version(gltf->import, "1"));
    }
}

static void index_tables(ff_gltf *gltf) {
    const cJSON *root = gltf->root;
    ff_gltf_index(gltf, root, "accessors", &gltf->accessors);
    ff_gltf_index(gltf, root, "animations", &gltf->animations);
    ff_gltf_index(gltf, root, "buffers", &gltf->buffers);
    ff_gltf_index(gltf, root, "bufferViews", &gltf->buffer_views);
    ff_gltf_index(gltf, root, "cameras", &gltf->cameras);
    ff_gltf_index(gltf, root, "images", &gltf->images);
    ff_gltf_index(gltf, root, "materials", &gltf->materials);
    ff_gltf_index(gltf, root, "meshes", &gltf->meshes);
    ff_gltf_index(gltf, root, "nodes", &gltf->nodes);
    ff_gltf_index(gltf, root, "samplers", &gltf->samplers);
    ff_gltf_index(gltf, root, "scenes", &gltf->scenes);
    ff_gltf_index(gltf, root, "skins", &gltf->skins);
    ff_gltf_index(gltf, root, "textures", &gltf->textures);
    ff_gltf_index(gltf, ff_gltf_extension(gltf, root, "KHR_lights_punctual"), "lights",
                  &gltf->lights);
    ff_gltf_index(gltf, ff_gltf_extension(gltf, root, "KHR_materials_variants"), "variants",
                  &gltf->variants);
}

static void read_variant_names(ff_gltf *gltf) {
    const char **names = FF_GLTF_RECORDS(gltf, const char *, gltf->variants.count);
    for (size_t at = 0; names && at < gltf->variants.count; at++) {
        names[at] = ff_import_name(gltf->import, ff_gltf_name(gltf->variants.items[at].json));
    }
    gltf->import->pack.variants = (ff_names){names, gltf->variants.count};
}

static bool read_gltf(ff_import *import) {
    ff_gltf gltf = {.import = import};
    ff_bytes text = import->file.bytes;
    if (starts_with(text, "glTF") &&
        !split_glb(import, import->file.bytes, &text, &gltf.binary_chunk)) {
        return false;
    }
    cJSON *root = parse(import, text);
    if (!root) {
        return false;
    }
    gltf.root = root;
    check_version(&gltf);
    check_extensions(&gltf, "extensionsRequired", true);
    check_extensions(&gltf, "extensionsUsed", false);
    index_tables(&gltf);
    read_variant_names(&gltf);
    ff_gltf_read_hierarchy(&gltf);
    import->ignores_profiles = true;
    ff_gltf_read_contents(&gltf);
    import->ignores_profiles = false;
    ff_gltf_read_animations(&gltf);
    ff_map_free(&gltf.conversions);
    cJSON_Delete(root);
    return !gltf.failed;
}

const ff_file_format ff_format_gltf = {"glTF", "glb gltf vrm", true, recognises, read_gltf};
