// Materials and their extensions, from two tables: the numbers and the maps of each JSON object.
#include <float.h>

#include "server/importer/gltf/readers.h"

typedef enum {
    CORE,
    METALLIC_ROUGHNESS,
    EMISSIVE_STRENGTH,
    IOR,
    SPECULAR,
    SPECULAR_GLOSSINESS,
    CLEARCOAT,
    SHEEN,
    TRANSMISSION,
    VOLUME,
    IRIDESCENCE,
    ANISOTROPY,
    DIFFUSE_TRANSMISSION,
    DISPERSION,
    SECTION_COUNT
} section;

static const char *const extension_names[SECTION_COUNT] = {
    [EMISSIVE_STRENGTH] = "KHR_materials_emissive_strength",
    [IOR] = "KHR_materials_ior",
    [SPECULAR] = "KHR_materials_specular",
    [SPECULAR_GLOSSINESS] = "KHR_materials_pbrSpecularGlossiness",
    [CLEARCOAT] = "KHR_materials_clearcoat",
    [SHEEN] = "KHR_materials_sheen",
    [TRANSMISSION] = "KHR_materials_transmission",
    [VOLUME] = "KHR_materials_volume",
    [IRIDESCENCE] = "KHR_materials_iridescence",
    [ANISOTROPY] = "KHR_materials_anisotropy",
    [DIFFUSE_TRANSMISSION] = "KHR_materials_diffuse_transmission",
    [DISPERSION] = "KHR_materials_dispersion",
};

#define MEMBER(name) offsetof(ff_surface, name), sizeof((ff_surface *)0)->name / sizeof(float)

// Values are clamped to lie between 0 and `most`.
static const struct {
    section section;
    const char *key;
    size_t offset, count;
    float most;
} factors[] = {
    {CORE, "alphaCutoff", MEMBER(alpha_cutoff), FLT_MAX},
    {CORE, "emissiveFactor", MEMBER(emissive), FLT_MAX},
    {METALLIC_ROUGHNESS, "baseColorFactor", MEMBER(color), 1},
    {METALLIC_ROUGHNESS, "metallicFactor", MEMBER(metallic), 1},
    {METALLIC_ROUGHNESS, "roughnessFactor", MEMBER(roughness), 1},
    {EMISSIVE_STRENGTH, "emissiveStrength", MEMBER(emissive_strength), FLT_MAX},
    {IOR, "ior", MEMBER(ior), FLT_MAX},
    {SPECULAR, "specularFactor", MEMBER(specular), 1},
    {SPECULAR, "specularColorFactor", MEMBER(specular_color), FLT_MAX},
    {SPECULAR_GLOSSINESS, "diffuseFactor", MEMBER(color), 1},
    {SPECULAR_GLOSSINESS, "specularFactor", MEMBER(specular_color), 1},
    {CLEARCOAT, "clearcoatFactor", MEMBER(clearcoat), 1},
    {CLEARCOAT, "clearcoatRoughnessFactor", MEMBER(clearcoat_roughness), 1},
    {SHEEN, "sheenColorFactor", MEMBER(sheen_color), 1},
    {SHEEN, "sheenRoughnessFactor", MEMBER(sheen_roughness), 1},
    {TRANSMISSION, "transmissionFactor", MEMBER(transmission), 1},
    {VOLUME, "thicknessFactor", MEMBER(thickness), FLT_MAX},
    {VOLUME, "attenuationColor", MEMBER(attenuation_color), 1},
    {VOLUME, "attenuationDistance", MEMBER(attenuation_distance), FLT_MAX},
    {IRIDESCENCE, "iridescenceFactor", MEMBER(iridescence), 1},
    {IRIDESCENCE, "iridescenceIor", MEMBER(iridescence_ior), FLT_MAX},
    {IRIDESCENCE, "iridescenceThicknessMinimum", MEMBER(iridescence_thickness[0]), FLT_MAX},
    {IRIDESCENCE, "iridescenceThicknessMaximum", MEMBER(iridescence_thickness[1]), FLT_MAX},
    {ANISOTROPY, "anisotropyStrength", MEMBER(anisotropy), 1},
    {DIFFUSE_TRANSMISSION, "diffuseTransmissionFactor", MEMBER(diffuse_transmission), 1},
    {DIFFUSE_TRANSMISSION, "diffuseTransmissionColorFactor", MEMBER(diffuse_transmission_color), 1},
    {DISPERSION, "dispersion", MEMBER(dispersion), FLT_MAX},
};

static const struct {
    section section;
    ff_map_slot slot;
    const char *key;
    const char *scale_key; // a number within the textureInfo
    size_t scale_offset;
} maps[] = {
    {METALLIC_ROUGHNESS, FF_MAP_COLOR, "baseColorTexture"},
    {METALLIC_ROUGHNESS, FF_MAP_METALLIC_ROUGHNESS, "metallicRoughnessTexture"},
    {CORE, FF_MAP_NORMAL, "normalTexture", "scale", offsetof(ff_surface, normal_scale)},
    {CORE, FF_MAP_OCCLUSION, "occlusionTexture", "strength",
     offsetof(ff_surface, occlusion_strength)},
    {CORE, FF_MAP_EMISSIVE, "emissiveTexture"},
    {SPECULAR, FF_MAP_SPECULAR, "specularTexture"},
    {SPECULAR, FF_MAP_SPECULAR_COLOR, "specularColorTexture"},
    {SPECULAR_GLOSSINESS, FF_MAP_COLOR, "diffuseTexture"},
    {SPECULAR_GLOSSINESS, FF_MAP_SPECULAR_COLOR, "specularGlossinessTexture"},
    {CLEARCOAT, FF_MAP_CLEARCOAT, "clearcoatTexture"},
    {CLEARCOAT, FF_MAP_CLEARCOAT_ROUGHNESS, "clearcoatRoughnessTexture"},
    {CLEARCOAT, FF_MAP_CLEARCOAT_NORMAL, "clearcoatNormalTexture", "scale",
     offsetof(ff_surface, clearcoat_normal_scale)},
    {SHEEN, FF_MAP_SHEEN_COLOR, "sheenColorTexture"},
    {SHEEN, FF_MAP_SHEEN_ROUGHNESS, "sheenRoughnessTexture"},
    {TRANSMISSION, FF_MAP_TRANSMISSION, "transmissionTexture"},
    {VOLUME, FF_MAP_THICKNESS, "thicknessTexture"},
    {IRIDESCENCE, FF_MAP_IRIDESCENCE, "iridescenceTexture"},
    {IRIDESCENCE, FF_MAP_IRIDESCENCE_THICKNESS, "iridescenceThicknessTexture"},
    {ANISOTROPY, FF_MAP_ANISOTROPY, "anisotropyTexture"},
    {DIFFUSE_TRANSMISSION, FF_MAP_DIFFUSE_TRANSMISSION, "diffuseTransmissionTexture"},
    {DIFFUSE_TRANSMISSION, FF_MAP_DIFFUSE_TRANSMISSION_COLOR, "diffuseTransmissionColorTexture"},
};

static void find_sections(ff_gltf *gltf, const cJSON *json, const cJSON *sections[SECTION_COUNT]) {
    sections[CORE] = json;
    sections[METALLIC_ROUGHNESS] = ff_gltf_object(gltf, json, "pbrMetallicRoughness");
    const cJSON *extended = gltf->import->job->unpainted ? NULL : json;
    for (int at = EMISSIVE_STRENGTH; at < SECTION_COUNT; at++) {
        sections[at] = ff_gltf_extension(gltf, extended, extension_names[at]);
    }
    if (sections[SPECULAR_GLOSSINESS]) {
        sections[METALLIC_ROUGHNESS] = NULL; // only there for viewers without the extension
        sections[SPECULAR] = NULL;
    }
}

static void read_surface(ff_gltf *gltf, const cJSON *const *sections, ff_surface *surface) {
    static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    surface->metallic = 1;
    surface->roughness = 1;
    for (size_t at = 0; at < FF_COUNT(factors); at++) {
        const cJSON *object = sections[factors[at].section];
        float *members = (float *)((char *)surface + factors[at].offset);
        double values[4] = {0};
        if (factors[at].count == 1) {
            values[0] = ff_gltf_number(gltf, object, factors[at].key, *members);
        } else if (!ff_gltf_numbers(gltf, object, factors[at].key, values, factors[at].count)) {
            continue;
        }
        for (size_t part = 0; part < factors[at].count; part++) {
            members[part] = (float)FF_CLAMP(values[part], 0, factors[at].most);
        }
    }
    surface->alpha_mode =
        (ff_alpha_mode)ff_gltf_choice(gltf, sections[CORE], "alphaMode", alpha_modes);
    surface->double_sided = ff_gltf_flag(gltf, sections[CORE], "doubleSided");
    double radians = ff_gltf_number(gltf, sections[ANISOTROPY], "anisotropyRotation", 0);
    surface->anisotropy_rotation = ff_gltf_float(radians / ff_radians(1));
    if (sections[SPECULAR_GLOSSINESS]) {
        double gloss = ff_gltf_number(gltf, sections[SPECULAR_GLOSSINESS], "glossinessFactor", 1);
        surface->specular_glossiness = true;
        surface->metallic = 0;
        surface->roughness = (float)(1 - FF_CLAMP(gloss, 0, 1));
    }
    if (ff_gltf_extension(gltf, sections[CORE], "KHR_materials_unlit")) {
        surface->model = FF_MODEL_UNLIT;
    }
}

// A mesh keeps two sets of coordinates. A higher TEXCOORD takes the place of one that is unused.
static void assign_uv_sets(ff_gltf *gltf, const cJSON *json, const uint32_t wanted[FF_MAP_COUNT],
                           ff_material *material, uint32_t sets[2]) {
    bool taken[2] = {false, false};
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        if (material->maps[slot].texture && wanted[slot] < 2) {
            taken[wanted[slot]] = true;
        }
    }
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        ff_texture_use *use = &material->maps[slot];
        if (use->texture && wanted[slot] != sets[0] && wanted[slot] != sets[1]) {
            if (taken[0] && taken[1]) {
                ff_gltf_warn(gltf, json,
                             "uses over two sets of texture coordinates, so a texture is left out");
                use->texture = NULL;
            } else {
                int place = taken[1] ? 0 : 1;
                sets[place] = wanted[slot];
                taken[place] = true;
            }
        }
        use->sampling.uv_set = use->texture && wanted[slot] == sets[1];
    }
}

static ff_gltf_material *read_material(ff_gltf *gltf, const cJSON *json) {
    ff_gltf_material *result = FF_GLTF_RECORDS(gltf, ff_gltf_material, 1);
    ff_material *material =
        result ? ff_import_add_material(gltf->import, ff_gltf_name(json)) : NULL;
    if (!material) {
        gltf->failed = true;
        return NULL;
    }
    *result = (ff_gltf_material){(uint32_t)gltf->import->materials.count - 1, {0, 1}};
    const cJSON *sections[SECTION_COUNT];
    find_sections(gltf, json, sections);
    read_surface(gltf, sections, &material->surface);
    uint32_t wanted_sets[FF_MAP_COUNT] = {0};
    for (size_t at = 0; at < FF_COUNT(maps); at++) {
        const cJSON *info = ff_gltf_object(gltf, sections[maps[at].section], maps[at].key);
        ff_map_slot slot = maps[at].slot;
        if (info && (slot == FF_MAP_COLOR || material->surface.model != FF_MODEL_UNLIT)) {
            wanted_sets[slot] = ff_gltf_read_map(gltf, info, material, slot);
        }
        if (maps[at].scale_key) {
            *(float *)((char *)&material->surface + maps[at].scale_offset) =
                ff_gltf_float(ff_gltf_number(gltf, info, maps[at].scale_key, 1));
        }
    }
    assign_uv_sets(gltf, json, wanted_sets, material, result->uv_sets);
    return result;
}

const ff_gltf_material *ff_gltf_read_material(ff_gltf *gltf, ff_gltf_item *item) {
    void **made = item ? &item->made : &gltf->default_material;
    if (!*made) {
        *made = read_material(gltf, item ? item->json : NULL);
    }
    return gltf->failed ? NULL : *made;
}

// What follows "`name`/" at the start of a path; NULL if it starts otherwise or is NULL.
static const char *below(const char *path, const char *name) {
    size_t length = strlen(name);
    return path && strncmp(path, name, length) == 0 && path[length] == '/' ? path + length + 1
                                                                           : NULL;
}

static const char *within(const char *path, section part) {
    return part == CORE                 ? path
           : part == METALLIC_ROUGHNESS ? below(path, "pbrMetallicRoughness")
                                        : below(below(path, "extensions"), extension_names[part]);
}

static bool names(const char *path, const char *key) {
    return path && key && strcmp(path, key) == 0;
}

static bool find_map_property(const char *path, ff_gltf_property *found) {
    for (size_t at = 0; at < FF_COUNT(maps); at++) {
        const char *member = below(within(path, maps[at].section), maps[at].key);
        const char *transform = below(below(member, "extensions"), "KHR_texture_transform");
        *found = (ff_gltf_property){FF_PROPERTY_MAP_OFFSET, maps[at].slot, 2, -FLT_MAX, FLT_MAX, 1};
        if (names(member, maps[at].scale_key)) {
            *found = (ff_gltf_property){
                FF_PROPERTY_SURFACE, (uint32_t)maps[at].scale_offset, 1, -FLT_MAX, FLT_MAX, 1};
        } else if (names(transform, "scale")) {
            found->property = FF_PROPERTY_MAP_SCALE;
        } else if (names(transform, "rotation")) {
            found->property = FF_PROPERTY_MAP_ROTATION;
            found->width = 1;
        } else if (!names(transform, "offset")) {
            continue;
        }
        return true;
    }
    return false;
}

bool ff_gltf_find_material_property(const char *path, ff_gltf_property *found) {
    for (size_t at = 0; at < FF_COUNT(factors); at++) {
        if (names(within(path, factors[at].section), factors[at].key)) {
            *found = (ff_gltf_property){FF_PROPERTY_SURFACE,
                                        (uint32_t)factors[at].offset,
                                        (uint32_t)factors[at].count,
                                        0,
                                        factors[at].most,
                                        1};
            return true;
        }
    }
    if (names(within(path, ANISOTROPY), "anisotropyRotation")) {
        *found = (ff_gltf_property){FF_PROPERTY_SURFACE, MEMBER(anisotropy_rotation), -FLT_MAX,
                                    FLT_MAX, 1 / ff_radians(1)};
        return true;
    }
    if (names(within(path, SPECULAR_GLOSSINESS), "glossinessFactor")) {
        *found = (ff_gltf_property){FF_PROPERTY_SURFACE, MEMBER(roughness), 0, 1, -1, 1};
        return true;
    }
    return find_map_property(path, found);
}
