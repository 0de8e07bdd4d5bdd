#include "server/importer/formats/builder/maps.h"

#include <stdlib.h>

#include "protocol/codec/decode/decode.h"

enum { RED, GREEN, BLUE, ALPHA, CHANNELS };

// `file.path` is NULL if the material has no such map, or the upload lacks its image.
typedef struct {
    ff_file file;
    ff_sampling sampling;
} map_source;

static ff_sampling sampling_of(const ff_phong_map *map, bool second_uv) {
    ff_sampling sampling = FF_DEFAULT_SAMPLING;
    sampling.uv_set = second_uv;
    sampling.wrap[0] = (uint8_t)map->wrap[0];
    sampling.wrap[1] = (uint8_t)map->wrap[1];
    double cosine = cos(map->rotation);
    double sine = sin(map->rotation);
    const double *scale = map->scale;
    // Our v runs downwards.
    const double rows[2][3] = {
        {cosine * scale[0], sine * scale[1], map->shift[0] - sine * scale[1]},
        {-sine * scale[0], cosine * scale[1], 1 - cosine * scale[1] - map->shift[1]}};
    float matrix[6];
    for (size_t at = 0; at < FF_COUNT(matrix); at++) {
        matrix[at] = (float)rows[at / 3][at % 3] + 0.0F; // with no -0
    }
    if (ff_floats_are_finite(matrix, FF_COUNT(matrix))) {
        memcpy(sampling.matrix, matrix, sizeof matrix);
    }
    return sampling;
}

static bool find_map(ff_import *import, ff_phong_use use, ff_phong_slot slot, map_source *found) {
    const ff_phong_map *map = &use.phong->maps[slot];
    *found = (map_source){.sampling = FF_DEFAULT_SAMPLING};
    if (!map->path) {
        return true;
    }
    found->sampling = sampling_of(map, use.on_second_uv >> slot & 1);
    if (map->embedded.size) {
        found->file = (ff_file){ff_import_name(import, map->path), map->embedded};
    } else if (!ff_import_find(import, map->path, &found->file)) {
        return false;
    }
    if (!found->file.path) {
        ff_import_warn(import, "the texture %s is missing from the upload", map->path);
    }
    return true;
}

static bool set_map(ff_import *import, const map_source *map, ff_material *material,
                    ff_map_slot slot) {
    material->maps[slot].sampling = map->sampling;
    return !map->file.path || ff_import_map_bytes(import, material, slot, map->file);
}

// With no pixels if there is no image, or after a warning.
static ff_image decode(ff_import *import, const map_source *map, bool is_color) {
    ff_image image = {0};
    ff_error failure;
    if (map->file.path &&
        !ff_decode_rgba8(map->file.bytes, is_color ? FF_PIXELS_COLOR : FF_PIXELS_DATA,
                         &import->job->limits, &image, &failure)) {
        ff_import_warn(import, "the texture %s is left out: %s", map->file.path, failure.detail);
        return (ff_image){0};
    }
    ff_import_remark(import, map->file.path, image.remark);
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
                         ff_opacity_source source, const ff_texture **merged) {
    ff_texture texture = {.format = ff_map_is_srgb(slot) ? FF_TEXELS_SRGBA8 : FF_TEXELS_RGBA8,
                          .width = FF_MAX(images[0].width, images[1].width),
                          .height = FF_MAX(images[0].height, images[1].height)};
    size_t count = (size_t)texture.width * texture.height;
    if (count == 0) {
        return true;
    }
    uint8_t *texels = ff_import_array(import, count, CHANNELS);
    if (!texels) {
        return false;
    }
    texture.levels[0] = texels;
    int replaced = slot == FF_MAP_COLOR ? ALPHA : BLUE;
    bool by_alpha =
        source == FF_CLEAR_BY_ALPHA || (source == FF_OPAQUE_BY_EITHER && has_alpha(&images[1]));
    for (int channel = 0; channel < CHANNELS; channel++) {
        int from = channel != replaced ? channel : by_alpha ? ALPHA : GREEN;
        copy_channel(&images[channel == replaced], from, &texture, channel);
    }
    for (size_t at = 0; source >= FF_CLEAR_BY_GREY && images[1].pixels && at < count; at++) {
        texels[CHANNELS * at + ALPHA] ^= UINT8_MAX;
    }
    *merged = ff_import_add_texture(import, &texture);
    return *merged != NULL;
}

static bool merge_maps(ff_phong_cache *cache, const map_source maps[2], ff_opacity_source source,
                       ff_material *material, ff_map_slot slot) {
    ff_import *import = cache->import;
    const uintptr_t key[] = {(uintptr_t)maps[0].file.bytes.data, (uintptr_t)maps[1].file.bytes.data,
                             slot, source};
    ff_texture_use *use = &material->maps[slot];
    use->sampling = maps[!maps[0].file.path].sampling;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): its floats are finite, with no -0
    if (maps[1].file.path && memcmp(&use->sampling, &maps[1].sampling, sizeof use->sampling) != 0) {
        ff_import_warn(import,
                       "the texture %s is laid out as %s is, though the file says otherwise",
                       maps[1].file.path, maps[0].file.path);
    }
    use->texture = ff_map_get(&cache->merged, key, sizeof key);
    if (use->texture) {
        return true;
    }
    ff_image images[2] = {decode(import, &maps[0], slot == FF_MAP_COLOR),
                          decode(import, &maps[1], false)};
    bool done = merge_images(import, images, slot, source, &use->texture);
    free(images[0].pixels);
    free(images[1].pixels);
    return done &&
           (!use->texture || ff_map_put(&cache->merged, key, sizeof key, (void *)use->texture) ||
            ff_fail_memory(import->error));
}

// Exporters name the colour map for the opacity too when they mean its alpha, in whatever mode.
static bool add_color(ff_phong_cache *cache, const map_source maps[2], ff_opacity_source source,
                      ff_material *material) {
    if (maps[1].file.path && material->surface.alpha_mode == FF_ALPHA_OPAQUE) {
        material->surface.alpha_mode = FF_ALPHA_MASK;
    }
    return maps[1].file.path && (maps[1].file.bytes.data != maps[0].file.bytes.data ||
                                 source == FF_CLEAR_BY_ALPHA)
               ? merge_maps(cache, maps, source, material, FF_MAP_COLOR)
               : set_map(cache->import, &maps[0], material, FF_MAP_COLOR);
}

static bool add_finish(ff_phong_cache *cache, const map_source maps[2], ff_material *material) {
    material->surface.roughness = maps[0].file.path ? 1 : material->surface.roughness;
    material->surface.metallic = maps[1].file.path ? 1 : material->surface.metallic;
    return merge_maps(cache, maps, FF_OPAQUE_BY_GREY, material, FF_MAP_METALLIC_ROUGHNESS);
}

// A bump map holds heights, which are grey, or normals, which are mostly blue.
static bool holds_normals(ff_phong_cache *cache, const map_source *map) {
    static bool answers[2] = {false, true};
    const ff_bytes *key = &map->file.bytes;
    bool *known = ff_map_get(&cache->bump_maps, key, sizeof *key);
    if (!known) {
        ff_image image = decode(cache->import, map, false);
        const uint8_t *pixel = image.pixels;
        size_t count = (size_t)image.width * image.height;
        size_t blue = 0;
        for (size_t i = 0; i < count; i++, pixel += CHANNELS) {
            blue += pixel[BLUE] >
                    FF_MAX(FF_MIN(pixel[RED], pixel[GREEN]), UINT8_MAX / 2) + UINT8_MAX / 8;
        }
        free(image.pixels);
        known = &answers[2 * blue > count];
        ff_map_put(&cache->bump_maps, key, sizeof *key, known);
        if (count && !*known) {
            ff_phong_warn_of_map(cache->import, "height", map->file.path);
        }
    }
    return *known;
}

bool ff_phong_add_maps(ff_phong_cache *cache, ff_phong_use use, ff_material *material) {
    ff_import *import = cache->import;
    map_source maps[FF_PHONG_MAPS];
    for (int slot = 0; slot < FF_PHONG_MAPS; slot++) {
        if (!find_map(import, use, slot, &maps[slot])) {
            return false;
        }
    }
    bool by_bumps = !maps[FF_PHONG_NORMAL].file.path && holds_normals(cache, &maps[FF_PHONG_BUMP]);
    return add_color(cache, &maps[FF_PHONG_COLOR], use.phong->opacity_source, material) &&
           add_finish(cache, &maps[FF_PHONG_ROUGHNESS], material) &&
           set_map(import, &maps[FF_PHONG_OCCLUSION], material, FF_MAP_OCCLUSION) &&
           set_map(import, &maps[FF_PHONG_EMISSIVE], material, FF_MAP_EMISSIVE) &&
           set_map(import, &maps[FF_PHONG_SPECULAR], material, FF_MAP_SPECULAR_COLOR) &&
           set_map(import, &maps[by_bumps ? FF_PHONG_BUMP : FF_PHONG_NORMAL], material,
                   FF_MAP_NORMAL);
}
