// A material's textures. These formats keep opacity, roughness and metalness in images of their
// own, which are merged here into the channels that glTF gives them.
#include <assimp/material.h>
#include <stdlib.h>
#include <strings.h>

#include "protocol/codec/decode/decode.h"
#include "server/importer/formats/assimp/scene.h"

enum { RED, GREEN, BLUE, ALPHA, CHANNELS };

// `file.path` is NULL if the material has no such map, or the upload lacks its image.
typedef struct {
    ff_file file;
    ff_sampling sampling;
} map_source;

static const char *base_name(const char *path) {
    for (const char *at = path; *at; at++) {
        path = *at == '/' || *at == '\\' ? at + 1 : path;
    }
    return path;
}

// An embedded image goes by its index, as in "*2", or by the name of the file that it was.
static bool find_embedded(ff_conversion *work, const char *path, ff_file *file) {
    *file = (ff_file){0};
    for (unsigned i = 0; i < work->scene->mNumTextures; i++) {
        const struct aiTexture *image = work->scene->mTextures[i];
        bool named = path[0] == '*'
                         ? strtoul(path + 1, NULL, 10) == i
                         : strcasecmp(base_name(path), base_name(image->mFilename.data)) == 0;
        if (named && image->mHeight == 0 && image->mWidth > 0) {
            if (!work->embedded[i].data) {
                uint8_t *copy = FF_IMPORT_NEW(work->import, uint8_t, image->mWidth);
                if (!copy) {
                    return false;
                }
                work->embedded[i] =
                    (ff_bytes){memcpy(copy, image->pcData, image->mWidth), image->mWidth};
            }
            *file = (ff_file){ff_import_name(work->import, path), work->embedded[i]};
            break;
        }
    }
    return true;
}

static ff_uv_transform read_transform(const ff_conversion *work, const struct aiMaterial *from,
                                      enum aiTextureType type, const char *path) {
    struct aiString name = {0};
    aiGetMaterialString(from, AI_MATKEY_NAME, &name);
    const ff_material_library *library = work->source->materials;
    const ff_uv_transform *written =
        library ? ff_material_library_transform(library, name.data, path) : NULL;
    float parts[] = {0, 0, 1, 1};
    aiGetMaterialFloatArray(from, AI_MATKEY_UVTRANSFORM(type, 0), parts,
                            &(unsigned){FF_COUNT(parts)});
    return written ? *written : (ff_uv_transform){{parts[0], parts[1]}, {parts[2], parts[3]}};
}

static ff_sampling read_sampling(const ff_conversion *work, const struct aiMaterial *from,
                                 enum aiTextureType type, const char *path) {
    ff_sampling sampling = FF_DEFAULT_SAMPLING;
    int modes[2] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    int uv_set = 0;
    aiGetMaterialIntegerArray(from, AI_MATKEY_MAPPINGMODE_U(type, 0), &modes[0], NULL);
    aiGetMaterialIntegerArray(from, AI_MATKEY_MAPPINGMODE_V(type, 0), &modes[1], NULL);
    aiGetMaterialIntegerArray(from, AI_MATKEY_UVWSRC(type, 0), &uv_set, NULL);
    sampling.uv_set = uv_set == 1;
    for (int axis = 0; axis < 2; axis++) {
        sampling.wrap[axis] = modes[axis] == aiTextureMapMode_Wrap     ? FF_WRAP_REPEAT
                              : modes[axis] == aiTextureMapMode_Mirror ? FF_WRAP_MIRROR
                                                                       : FF_WRAP_CLAMP;
    }
    ff_uv_transform transform = read_transform(work, from, type, path);
    float flipped_shift = 1 - transform.scale[1] - transform.shift[1]; // our v runs downwards
    if (isfinite(flipped_shift + transform.scale[0] + transform.shift[0])) {
        sampling.matrix[0][0] = transform.scale[0];
        sampling.matrix[0][2] = transform.shift[0];
        sampling.matrix[1][1] = transform.scale[1];
        sampling.matrix[1][2] = flipped_shift;
    }
    return sampling;
}

// Takes the first of two kinds of map that the material has.
static bool find_map(ff_conversion *work, const struct aiMaterial *from, enum aiTextureType type,
                     enum aiTextureType other_type, map_source *map) {
    type = aiGetMaterialTextureCount(from, type) ? type : other_type;
    struct aiString path = {0};
    aiGetMaterialString(from, AI_MATKEY_TEXTURE(type, 0), &path);
    *map = (map_source){.sampling = read_sampling(work, from, type, path.data)};
    if (path.length == 0) {
        return true;
    }
    if (!find_embedded(work, path.data, &map->file) ||
        (!map->file.path && !ff_import_find(work->import, path.data, &map->file))) {
        return false;
    }
    if (!map->file.path) {
        ff_import_warn(work->import, "the texture %s is missing from the upload", path.data);
    }
    return true;
}

static bool set_map(ff_import *import, const map_source *map, ff_material *material,
                    ff_map_slot slot) {
    material->maps[slot].sampling = map->sampling;
    return !map->file.path || ff_import_map_bytes(import, material, slot, map->file);
}

// With no pixels if there is no image, or after a warning.
static ff_image decode(ff_import *import, const map_source *map) {
    ff_image image = {0};
    ff_error failure;
    if (map->file.path &&
        !ff_decode_rgba8(map->file.bytes, &import->job->limits, &image, &failure)) {
        ff_import_warn(import, "the texture %s is left out: %s", map->file.path, failure.detail);
        return (ff_image){0};
    }
    return image;
}

// Copies one channel, stretching it to the texture's size. With no image the channel is full.
static void copy_channel(const ff_image *image, int from, const ff_texture *texture, int to) {
    const uint8_t *pixels = image->pixels;
    uint8_t *texel = (uint8_t *)texture->levels[0] + to;
    for (size_t y = 0; y < texture->height; y++) {
        size_t row = y * image->height / texture->height * image->width;
        for (size_t x = 0; x < texture->width; x++, texel += CHANNELS) {
            *texel = pixels ? pixels[CHANNELS * (row + x * image->width / texture->width) + from]
                            : UINT8_MAX;
        }
    }
}

static bool has_alpha(const ff_image *image) {
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        if (((const uint8_t *)image->pixels)[CHANNELS * i + ALPHA] != UINT8_MAX) {
            return true;
        }
    }
    return false;
}

// The colour with the opacity as its alpha, or the roughness with the metalness as its blue.
static bool merge_images(ff_import *import, const ff_image images[2], ff_map_slot slot,
                         const ff_texture **merged) {
    ff_texture texture = {.format = ff_map_is_srgb(slot) ? FF_TEXELS_SRGBA8 : FF_TEXELS_RGBA8,
                          .width = FF_MAX(images[0].width, images[1].width),
                          .height = FF_MAX(images[0].height, images[1].height)};
    size_t count = (size_t)texture.width * texture.height;
    if (count == 0) {
        return true;
    }
    texture.levels[0] = ff_import_array(import, count, CHANNELS);
    if (!texture.levels[0]) {
        return false;
    }
    int replaced = slot == FF_MAP_COLOR ? ALPHA : BLUE;
    int second = replaced == ALPHA && has_alpha(&images[1]) ? ALPHA : GREEN;
    for (int channel = 0; channel < CHANNELS; channel++) {
        copy_channel(&images[channel == replaced], channel == replaced ? second : channel, &texture,
                     channel);
    }
    *merged = ff_import_add_texture(import, &texture);
    return *merged != NULL;
}

static bool merge_maps(ff_conversion *work, const map_source maps[2], ff_material *material,
                       ff_map_slot slot) {
    const uintptr_t key[] = {(uintptr_t)maps[0].file.bytes.data, (uintptr_t)maps[1].file.bytes.data,
                             slot};
    ff_texture_use *use = &material->maps[slot];
    use->sampling = maps[!maps[0].file.path].sampling;
    use->texture = ff_map_get(&work->merged, key, sizeof key);
    if (use->texture) {
        return true;
    }
    ff_image images[2] = {decode(work->import, &maps[0]), decode(work->import, &maps[1])};
    bool done = merge_images(work->import, images, slot, &use->texture);
    free(images[0].pixels);
    free(images[1].pixels);
    return done &&
           (!use->texture || ff_map_put(&work->merged, key, sizeof key, (void *)use->texture) ||
            ff_fail_memory(work->import->error));
}

static bool add_color(ff_conversion *work, const struct aiMaterial *from, ff_material *material) {
    map_source maps[2];
    if (!find_map(work, from, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE, &maps[0]) ||
        !find_map(work, from, aiTextureType_OPACITY, aiTextureType_OPACITY, &maps[1])) {
        return false;
    }
    if (maps[1].file.path && material->surface.alpha_mode == FF_ALPHA_OPAQUE) {
        material->surface.alpha_mode = FF_ALPHA_MASK;
    }
    return maps[1].file.path && maps[1].file.bytes.data != maps[0].file.bytes.data
               ? merge_maps(work, maps, material, FF_MAP_COLOR)
               : set_map(work->import, &maps[0], material, FF_MAP_COLOR);
}

static bool add_finish(ff_conversion *work, const struct aiMaterial *from, ff_material *material) {
    map_source maps[2];
    if (!find_map(work, from, aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_DIFFUSE_ROUGHNESS,
                  &maps[0]) ||
        !find_map(work, from, aiTextureType_METALNESS, aiTextureType_METALNESS, &maps[1])) {
        return false;
    }
    material->surface.roughness = maps[0].file.path ? 1 : material->surface.roughness;
    material->surface.metallic = maps[1].file.path ? 1 : material->surface.metallic;
    return merge_maps(work, maps, material, FF_MAP_METALLIC_ROUGHNESS);
}

// A bump map holds heights, which are grey, or normals, which are mostly blue.
static bool holds_normals(ff_conversion *work, const map_source *map) {
    static bool answers[2] = {false, true};
    const ff_bytes *key = &map->file.bytes;
    bool *known = ff_map_get(&work->bump_maps, key, sizeof *key);
    if (!known) {
        ff_image image = decode(work->import, map);
        const uint8_t *pixel = image.pixels;
        size_t count = (size_t)image.width * image.height;
        size_t blue = 0;
        for (size_t i = 0; i < count; i++, pixel += CHANNELS) {
            blue += pixel[BLUE] >
                    FF_MAX(FF_MIN(pixel[RED], pixel[GREEN]), UINT8_MAX / 2) + UINT8_MAX / 8;
        }
        free(image.pixels);
        known = &answers[2 * blue > count];
        ff_map_put(&work->bump_maps, key, sizeof *key, known);
    }
    return *known;
}

bool ff_assimp_add_maps(ff_conversion *work, const struct aiMaterial *from, ff_material *material) {
    map_source glow;
    map_source bumps;
    if (!add_color(work, from, material) || !add_finish(work, from, material) ||
        !find_map(work, from, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE, &glow) ||
        !set_map(work->import, &glow, material, FF_MAP_EMISSIVE) ||
        !find_map(work, from, aiTextureType_NORMALS, aiTextureType_HEIGHT, &bumps)) {
        return false;
    }
    bool normals =
        aiGetMaterialTextureCount(from, aiTextureType_NORMALS) || holds_normals(work, &bumps);
    return !normals || set_map(work->import, &bumps, material, FF_MAP_NORMAL);
}
