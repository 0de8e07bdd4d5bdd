#include "server/importer/formats/builder/phong.h"

#include "server/importer/formats/builder/maps.h"
#include "server/importer/formats/geometry.h"

// Returns the brightest channel. Leaves `rgb` as it is if the colour is not finite.
static float set_color(ff_vec3 color, float rgb[3]) {
    for (int channel = 0; channel < 3 && isfinite((float)ff_length(color)); channel++) {
        rgb[channel] = (float)fmax(color.at[channel], 0);
    }
    return fmaxf(rgb[0], fmaxf(rgb[1], rgb[2]));
}

static void set_gloss(const ff_phong *phong, ff_surface *surface) {
    const double least_converted = 0.2; // exporters write huge exponents for ordinary plastic
    if (phong->metallic >= 0 && phong->metallic <= 1) {
        surface->metallic = (float)phong->metallic;
    }
    if (phong->roughness >= 0 && phong->roughness <= 1) {
        surface->roughness = (float)phong->roughness;
    } else if (phong->shininess > 0) {
        // The microfacet lobe as wide as Blinn's has alpha² = 2 / (shininess + 2).
        surface->roughness = (float)fmax(pow(2 / (phong->shininess + 2), 0.25), least_converted);
        if (!phong->maps[FF_PHONG_SPECULAR].path) {
            surface->specular = fminf(2 * set_color(phong->specular, (float[3]){0}), 1);
        }
    }
}

static bool convert(ff_phong_cache *cache, ff_phong_use use, bool tinted, ff_material *material) {
    const ff_vec3 white = FF_VEC3(1, 1, 1);
    const ff_phong *phong = use.phong;
    ff_surface *surface = &material->surface;
    ff_import_set_name(cache->import, phong->name, &material->name, &material->former_name);
    surface->model = phong->unlit ? FF_MODEL_UNLIT : FF_MODEL_PBR;
    set_gloss(phong, surface);
    // Exporters disagree on which end is opaque, and nobody means a surface to be invisible.
    if (phong->opacity > 0 && phong->opacity < 1) {
        surface->color[3] = (float)phong->opacity;
        surface->alpha_mode = FF_ALPHA_BLEND;
    }
    if (!ff_phong_add_maps(cache, use, material)) {
        return false;
    }
    bool black = set_color(phong->diffuse, surface->color) == 0;
    bool textured = material->maps[FF_MAP_COLOR].texture && phong->maps[FF_PHONG_COLOR].path;
    if (tinted || (textured && (black || !phong->tints_maps))) {
        set_color(white, surface->color);
    }
    bool dark = set_color(phong->emissive, surface->emissive) == 0;
    if (material->maps[FF_MAP_EMISSIVE].texture && (dark || !phong->tints_maps)) {
        set_color(white, surface->emissive);
    }
    return true;
}

bool ff_phong_material(ff_phong_cache *cache, ff_phong_use use, bool tinted, bool double_sided,
                       uint32_t *index) {
    ff_import *import = cache->import;
    const uintptr_t key[] = {(uintptr_t)use.phong, use.on_second_uv, tinted, double_sided};
    const uint32_t *known = ff_map_get(&cache->materials, key, sizeof key);
    if (known) {
        *index = *known;
        return true;
    }
    *index = (uint32_t)import->materials.count;
    ff_material *material =
        ff_import_spend(import, 1, sizeof *material) ? ff_add_plain_material(import, tinted) : NULL;
    if (!material || (use.phong && !convert(cache, use, tinted, material))) {
        return false;
    }
    material->surface.double_sided = double_sided;
    void *kept = ff_arena_copy(&import->arena, index, sizeof *index);
    return (kept && ff_map_put(&cache->materials, key, sizeof key, kept)) ||
           ff_fail_memory(import->error);
}

void ff_phong_cache_release(ff_phong_cache *cache) {
    ff_map_free(&cache->materials);
    ff_map_free(&cache->merged);
    ff_map_free(&cache->bump_maps);
}

void ff_phong_warn_of_map(ff_import *import, const char *kind, const char *path) {
    ff_import_warn(import, "the texture %s is left out: %s maps cannot be drawn", path, kind);
}

void ff_phong_warn_of_third_uv(ff_import *import, const char *path) {
    ff_import_warn(
        import, "the texture %s uses a third set of texture coordinates, and gets the first", path);
}
