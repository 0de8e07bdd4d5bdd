// These formats describe Phong materials, which become the PBR ones that look most like them.
#include <assimp/material.h>

#include "server/importer/formats/assimp/scene.h"
#include "server/importer/formats/geometry.h"

// NaN if the material lacks it. The last two arguments come with each AI_MATKEY.
static float number(const struct aiMaterial *from, const char *key, unsigned type, unsigned index) {
    float value = NAN;
    aiGetMaterialFloatArray(from, key, type, index, &value, NULL);
    return value;
}

// Returns the brightest channel. Leaves `rgb` as it is if the material lacks the colour.
static float color(const struct aiMaterial *from, const char *key, unsigned type, unsigned index,
                   float rgb[3]) {
    struct aiColor4D value;
    if (aiGetMaterialColor(from, key, type, index, &value) == aiReturn_SUCCESS &&
        isfinite(value.r + value.g + value.b)) {
        rgb[0] = fmaxf(value.r, 0);
        rgb[1] = fmaxf(value.g, 0);
        rgb[2] = fmaxf(value.b, 0);
    }
    return fmaxf(rgb[0], fmaxf(rgb[1], rgb[2]));
}

static void set_gloss(const struct aiMaterial *from, ff_surface *surface) {
    const float least_converted = 0.2F; // exporters write huge exponents for ordinary plastic
    float roughness = number(from, AI_MATKEY_ROUGHNESS_FACTOR);
    float metallic = number(from, AI_MATKEY_METALLIC_FACTOR);
    float shininess = number(from, AI_MATKEY_SHININESS);
    if (metallic >= 0 && metallic <= 1) {
        surface->metallic = metallic;
    }
    if (roughness > 0 && roughness <= 1) {
        surface->roughness = roughness;
    } else if (shininess > 0) {
        // The microfacet lobe as wide as Blinn's has alpha² = 2 / (shininess + 2).
        surface->roughness = fmaxf(powf(2 / (shininess + 2), 0.25F), least_converted);
        float specular[3] = {0.5F, 0.5F, 0.5F};
        surface->specular = fminf(2 * color(from, AI_MATKEY_COLOR_SPECULAR, specular), 1);
    }
}

static void fill(float rgb[3], float value) {
    rgb[0] = rgb[1] = rgb[2] = value;
}

static bool convert(ff_conversion *work, const struct aiMaterial *from, bool tinted,
                    ff_material *material) {
    ff_surface *surface = &material->surface;
    struct aiString name = {0};
    aiGetMaterialString(from, AI_MATKEY_NAME, &name);
    bool named = strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) != 0;
    material->name = named ? ff_import_name(work->import, name.data) : "";
    set_gloss(from, surface);
    // Exporters disagree on which end is opaque, and nobody means a surface to be invisible.
    float opacity = number(from, AI_MATKEY_OPACITY);
    if (opacity > 0 && opacity < 1) {
        surface->color[3] = opacity;
        surface->alpha_mode = FF_ALPHA_BLEND;
    }
    if (!ff_assimp_add_maps(work, from, material)) {
        return false;
    }
    if (named) {
        color(from, AI_MATKEY_COLOR_DIFFUSE, surface->color);
    }
    // In OBJ a texture multiplies the colour, though some exporters then write black. In the
    // other formats it takes the colour's place.
    bool is_obj = work->source->format == FF_OBJ;
    bool black = color(from, AI_MATKEY_BASE_COLOR, surface->color) == 0;
    bool textured = material->maps[FF_MAP_COLOR].texture &&
                    aiGetMaterialTextureCount(from, aiTextureType_DIFFUSE) +
                        aiGetMaterialTextureCount(from, aiTextureType_BASE_COLOR);
    if (tinted || (textured && (black || !is_obj))) {
        fill(surface->color, 1);
    }
    bool dark = color(from, AI_MATKEY_COLOR_EMISSIVE, surface->emissive) == 0;
    if (material->maps[FF_MAP_EMISSIVE].texture && (dark || !is_obj)) {
        fill(surface->emissive, 1);
    }
    return true;
}

bool ff_assimp_material(ff_conversion *work, unsigned index, bool tinted, uint32_t *added) {
    ff_import *import = work->import;
    if (index >= work->scene->mNumMaterials) {
        return ff_import_refuse(import, "a mesh uses material %u, which does not exist", index);
    }
    uint32_t *known = &work->materials[index][tinted];
    if (!*known) {
        ff_material *material = ff_add_plain_material(import, tinted);
        if (!material || (work->source->format != FF_STL &&
                          !convert(work, work->scene->mMaterials[index], tinted, material))) {
            return false;
        }
        *known = (uint32_t)import->materials.count;
    }
    *added = *known - 1;
    return true;
}
