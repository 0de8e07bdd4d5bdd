// The textures of an import: collected while the model is read, then decoded on all cores.
#include <stdlib.h>

#include "protocol/base/parallel.h"
#include "protocol/codec/decode/decode.h"
#include "server/importer/context/stages.h"

typedef struct ff_pending_texture {
    ff_texture texture; // first: materials point here until the pack has its own
    ff_file source;     // no bytes if the texels are there already, or come from a twin
    struct ff_pending_texture *twin; // the same texels in the other colour space
    ff_pixel_use use;
    const char *remark;
    bool may_cover; // its alpha is coverage in some use
    const ff_limits *limits;
    void *decoded;
    ff_arena levels;
    ff_error failure;
    size_t uses[FF_MAP_COUNT];
    const struct ff_pending_texture *guest; // the occlusion map that its red holds
    bool merged;                            // into others, for all of its uses
    const ff_texture *packed;
} pending;

static void warn_undecodable(ff_import *import, const char *path, const ff_error *failure) {
    ff_import_warn(import, "the texture %s is left out: %s", path, failure->detail);
}

void ff_import_remark(ff_import *import, const char *path, const char *remark) {
    if (remark) {
        ff_import_warn(import, "the image %s: %s", path, remark);
    }
}

static pending *add_pending(ff_import *import, const ff_texture *texture) {
    pending *added = FF_NEW(&import->arena, pending, 1);
    pending **place = added ? ff_array_push(&import->textures) : NULL;
    if (!place && !ff_fail_memory(import->error)) {
        return NULL;
    }
    *added = (pending){.texture = *texture, .limits = &import->job->limits};
    *place = added;
    return added;
}

const ff_texture *ff_import_add_texture(ff_import *import, const ff_texture *texture) {
    pending *added = add_pending(import, texture);
    return added ? &added->texture : NULL;
}

enum { ANY_FORMAT = FF_TEXELS_RGBA16F + 1 };

typedef struct {
    ff_bytes bytes;
    size_t format;
} source_key;

static pending *find_image(const ff_import *import, ff_bytes bytes, size_t format) {
    return ff_map_get(&import->textures_by_source, &(source_key){bytes, format},
                      sizeof(source_key));
}

// `*added` stays NULL if the image is no use.
static bool add_image(ff_import *import, ff_file image, ff_texel_format format, pending **added) {
    ff_image facts;
    ff_error failure;
    if (!ff_image_measure(image.bytes, &import->job->limits, &facts, &failure)) {
        if (failure.code == FF_ERR_OVER_LIMIT) {
            return ff_fail(import->error, failure.code, "the texture %s: %s", image.path,
                           failure.detail);
        }
        warn_undecodable(import, image.path, &failure);
        return true;
    }
    if (!ff_import_spend(import, (uint64_t)facts.width * facts.height, ff_texel_size(format))) {
        return false;
    }
    *added = add_pending(import, &(ff_texture){format, facts.width, facts.height});
    if (!*added) {
        return false;
    }
    (*added)->source = (ff_file){ff_import_name(import, image.path), image.bytes};
    (*added)->use = format == FF_TEXELS_RGBA8  ? FF_PIXELS_DATA
                    : import->ignores_profiles ? FF_PIXELS_SRGB
                                               : FF_PIXELS_COLOR;
    const source_key key = {image.bytes, facts.depends_on_use ? format : (size_t)ANY_FORMAT};
    return ff_map_put(&import->textures_by_source, &key, sizeof key, *added) ||
           ff_fail_memory(import->error);
}

bool ff_import_map_bytes(ff_import *import, ff_material *material, ff_map_slot slot,
                         ff_file image) {
    ff_texel_format format = ff_map_is_srgb(slot) ? FF_TEXELS_SRGBA8 : FF_TEXELS_RGBA8;
    pending *found = find_image(import, image.bytes, ANY_FORMAT);
    found = found ? found : find_image(import, image.bytes, format);
    if (!found && !add_image(import, image, format, &found)) {
        return false;
    }
    if (found && found->texture.format != format) {
        if (!found->twin) {
            found->twin = add_pending(
                import, &(ff_texture){format, found->texture.width, found->texture.height});
        }
        found = found->twin;
        if (!found) {
            return false;
        }
    }
    material->maps[slot].texture = found ? &found->texture : NULL;
    return true;
}

bool ff_import_map_file(ff_import *import, ff_material *material, ff_map_slot slot,
                        const char *reference) {
    ff_file image;
    if (!ff_import_find(import, reference, &image)) {
        return false;
    }
    if (!image.path) {
        ff_import_warn(import, "the texture %s is missing from the upload", reference);
        return true;
    }
    return ff_import_map_bytes(import, material, slot, image);
}

static void complete(void *context, size_t index) {
    pending *item = ((pending **)context)[index];
    if (item->source.bytes.data) {
        ff_image image;
        if (!ff_decode_rgba8(item->source.bytes, item->use, item->limits, &image, &item->failure)) {
            return;
        }
        item->decoded = image.pixels;
        item->remark = image.remark;
    }
    for (pending *each = item; each && !item->failure.code; each = each->twin) {
        if (item->decoded) {
            each->texture.levels[0] = item->decoded;
        }
        if (!each->texture.level_count &&
            ff_texture_prepare(&each->texture, &each->levels, &item->failure) && each->may_cover) {
            ff_texture_add_coverage(&each->texture, &each->levels, &item->failure);
        }
    }
}

static int by_falling_size(const void *left, const void *right) {
    size_t a = (*(pending *const *)left)->source.bytes.size;
    size_t b = (*(pending *const *)right)->source.bytes.size;
    return (a < b) - (a > b);
}

// A request may give any material another alpha mode, so every colour map counts.
static void mark_color_maps(ff_import *import) {
    if (import->kind == FF_ASSET_IMAGE) {
        import->textures.items[FF_IMAGE_SRGB]->may_cover = true;
    }
    for (size_t at = 0; at < import->materials.count; at++) {
        pending *map = (pending *)import->materials.items[at].maps[FF_MAP_COLOR].texture;
        if (map) {
            map->may_cover = true;
        }
    }
}

static bool complete_all(ff_import *import) {
    pending **jobs = FF_NEW(&import->arena, pending *, import->textures.count);
    if (!jobs) {
        return ff_fail_memory(import->error);
    }
    size_t count = 0;
    for (size_t at = 0; at < import->textures.count; at++) {
        pending *item = import->textures.items[at];
        if (item->source.bytes.data || item->texture.levels[0]) {
            jobs[count++] = item;
        }
    }
    qsort(jobs, count, sizeof *jobs, by_falling_size); // so that the cores finish together
    ff_parallel_for(count, complete, jobs);
    return true;
}

static size_t uses_of(const pending *item) {
    size_t sum = 0;
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        sum += item->uses[slot];
    }
    return sum;
}

static bool has_room_for(const pending *host, const ff_texture *occlusion) {
    return host->decoded && !host->twin && !host->guest && !host->failure.code &&
           uses_of(host) == host->uses[FF_MAP_METALLIC_ROUGHNESS] &&
           occlusion->format == host->texture.format && occlusion->width == host->texture.width &&
           occlusion->height == host->texture.height &&
           occlusion->level_count == host->texture.level_count;
}

static void copy_red(const ff_texture *from, const ff_texture *to) {
    for (uint32_t level = 0; level < to->level_count; level++) {
        size_t size = 4 * (size_t)FF_MAX(to->width >> level, 1) * FF_MAX(to->height >> level, 1);
        for (size_t at = 0; at < size; at += 4) {
            ((uint8_t *)to->levels[level])[at] = ((const uint8_t *)from->levels[level])[at];
        }
    }
}

// Moves occlusion maps into the unused red of metallic-roughness maps, as many exporters do
// themselves. The picture is the same, and a pixel reads one texture fewer.
static void merge_occlusion_maps(ff_material *materials, size_t count) {
    for (size_t at = 0; at < count * FF_MAP_COUNT; at++) {
        pending *used = (pending *)materials[at / FF_MAP_COUNT].maps[at % FF_MAP_COUNT].texture;
        if (used) {
            used->uses[at % FF_MAP_COUNT]++;
        }
    }
    for (size_t at = 0; at < count; at++) {
        ff_material *material = &materials[at];
        pending *occlusion = (pending *)material->maps[FF_MAP_OCCLUSION].texture;
        pending *host = (pending *)material->maps[FF_MAP_METALLIC_ROUGHNESS].texture;
        if (occlusion && host && has_room_for(host, &occlusion->texture)) {
            copy_red(&occlusion->texture, &host->texture);
            host->guest = occlusion;
        }
        if (occlusion && host && host->guest == occlusion) {
            material->maps[FF_MAP_OCCLUSION].texture = &host->texture;
            occlusion->uses[FF_MAP_OCCLUSION]--;
            occlusion->merged = uses_of(occlusion) == 0;
        }
    }
}

bool ff_import_finish_textures(ff_import *import) {
    ff_texture *textures = FF_NEW(&import->arena, ff_texture, import->textures.count);
    mark_color_maps(import);
    if (!textures || !complete_all(import)) {
        return ff_fail_memory(import->error);
    }
    merge_occlusion_maps(import->materials.items, import->materials.count);
    size_t count = 0;
    for (size_t at = 0; at < import->textures.count; at++) {
        pending *item = import->textures.items[at];
        if (item->failure.code == FF_ERR_OUT_OF_MEMORY) {
            return ff_fail_memory(import->error);
        }
        ff_import_remark(import, item->source.path, item->remark);
        if (item->failure.code) {
            warn_undecodable(import, item->source.path, &item->failure);
        } else if (item->texture.level_count && !item->merged) {
            textures[count] = item->texture;
            item->packed = &textures[count++];
        }
    }
    import->pack.textures.items = textures;
    import->pack.textures.count = count;
    for (size_t at = 0; at < import->materials.count; at++) {
        for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
            ff_texture_use *use = &import->materials.items[at].maps[slot];
            use->texture = use->texture ? ((const pending *)use->texture)->packed : NULL;
        }
    }
    return true;
}

void ff_import_release_textures(ff_import *import) {
    for (size_t at = 0; at < import->textures.count; at++) {
        free(import->textures.items[at]->decoded);
        ff_arena_free(&import->textures.items[at]->levels);
    }
    free(import->textures.items);
    ff_map_free(&import->textures_by_source);
}
