#include "renderer/prepare/materials.h"

#include <string.h>

#include "protocol/view.h"
#include "renderer/prepare/narrow.h"

#define MAP(name) FF_BIT(FF_MAP_##name)

void ff_item_color(const ff_item *item, float color[4]) {
    const ff_surface *surface = &item->material->surface;
    for (int channel = 0; channel < 3; channel++) {
        color[channel] = surface->color[channel] * item->tint[channel];
    }
    color[3] = (surface->alpha_mode == FF_ALPHA_OPAQUE ? 1 : surface->color[3]) * item->tint[3];
}

ff_alpha_mode ff_item_alpha_mode(const ff_item *item) {
    const ff_surface *surface = &item->material->surface;
    if (surface->alpha_mode == FF_ALPHA_OPAQUE) {
        return item->tint[3] < 1 ? FF_ALPHA_BLEND : FF_ALPHA_OPAQUE;
    }
    const ff_texture *texture = item->material->maps[FF_MAP_COLOR].texture;
    float least = surface->color[3] * item->tint[3] * (texture ? texture->least_alpha / 255.0F : 1);
    least = item->mesh->colors ? 0 : least;
    return least >= (surface->alpha_mode == FF_ALPHA_MASK ? surface->alpha_cutoff : 1)
               ? FF_ALPHA_OPAQUE
               : surface->alpha_mode;
}

static bool transmits(const ff_surface *surface) {
    return surface->model == FF_MODEL_PBR && surface->transmission > 0;
}

bool ff_surface_is_two_sided(const ff_surface *surface) {
    return surface->double_sided && !(transmits(surface) && surface->thickness > 0);
}

void ff_material_simplify(const ff_material *material, ff_alpha_mode mode, ff_material *simple) {
    memset(simple, 0, sizeof *simple);
    simple->name = "";
    simple->surface = material->surface;
    simple->surface.alpha_mode = mode;
    simple->surface.double_sided = ff_surface_is_two_sided(&material->surface);
    memcpy(simple->surface.color, FF_DEFAULT_SURFACE.color, sizeof simple->surface.color);
    memcpy(simple->maps, material->maps, sizeof simple->maps);
    if (mode != FF_ALPHA_OPAQUE) {
        ff_texture_use *color = &simple->maps[FF_MAP_COLOR];
        color->texture = ff_texture_for_coverage(color->texture);
    }
}

static bool is_all(const float color[3], float value) {
    return color[0] == value && color[1] == value && color[2] == value;
}

static uint32_t when(bool holds, uint32_t bits) {
    return holds ? bits : 0;
}

static uint32_t pbr_features(const ff_material *material) {
    const ff_surface *surface = &material->surface;
    bool usual = (surface->specular == 0 || surface->specular == 1) &&
                 is_all(surface->specular_color, 1) && surface->ior == FF_DEFAULT_SURFACE.ior &&
                 !material->maps[FF_MAP_SPECULAR].texture &&
                 !material->maps[FF_MAP_SPECULAR_COLOR].texture;
    return when(surface->specular_glossiness, FF_SPECULAR_GLOSSINESS) |
           when(!usual, FF_SPECULAR_TINT) | when(surface->clearcoat > 0, FF_CLEARCOAT) |
           when(!is_all(surface->sheen_color, 0), FF_SHEEN) |
           when(transmits(surface), FF_TRANSMISSION) |
           when(surface->iridescence > 0, FF_IRIDESCENCE) |
           when(surface->anisotropy != 0, FF_ANISOTROPY);
}

static uint32_t features_of(const ff_material *material) {
    const ff_surface *surface = &material->surface;
    bool phong = surface->model == FF_MODEL_PHONG;
    return when(surface->alpha_mode == FF_ALPHA_MASK, FF_CUT_OUT) |
           when(surface->alpha_mode == FF_ALPHA_BLEND, FF_BLENDED) |
           when(surface->model == FF_MODEL_UNLIT, FF_UNLIT) | when(surface->ptex, FF_PTEX) |
           when(phong, FF_PHONG) |
           when(phong && surface->highlight == FF_HIGHLIGHT_BLINN, FF_BLINN) |
           when(!is_all(surface->emissive, 0), FF_EMISSION) |
           when(surface->model == FF_MODEL_PBR, pbr_features(material));
}

static uint32_t maps_read_with(uint32_t features) {
    uint32_t maps = MAP(COLOR) | MAP(NORMAL);
    if (features & FF_UNLIT) {
        return maps;
    }
    maps |= MAP(OCCLUSION) | when(features & FF_EMISSION, MAP(EMISSIVE));
    if (features & FF_PHONG) {
        return maps | MAP(SPECULAR_COLOR) | MAP(AMBIENT);
    }
    return maps | MAP(METALLIC_ROUGHNESS) | MAP(SPECULAR) | MAP(SPECULAR_COLOR) |
           when(features & FF_CLEARCOAT,
                MAP(CLEARCOAT) | MAP(CLEARCOAT_ROUGHNESS) | MAP(CLEARCOAT_NORMAL)) |
           when(features & FF_SHEEN, MAP(SHEEN_COLOR) | MAP(SHEEN_ROUGHNESS)) |
           when(features & FF_TRANSMISSION, MAP(TRANSMISSION) | MAP(THICKNESS)) |
           when(features & FF_IRIDESCENCE, MAP(IRIDESCENCE) | MAP(IRIDESCENCE_THICKNESS)) |
           when(features & FF_ANISOTROPY, MAP(ANISOTROPY));
}

static ff_float3 absorption_of(const ff_surface *surface) {
    float absorption[3] = {0};
    for (int channel = 0; surface->attenuation_distance > 0 && channel < 3; channel++) {
        absorption[channel] = -logf(FF_MAX(surface->attenuation_color[channel], 1e-6F)) /
                              surface->attenuation_distance;
    }
    return ff_float3_at(absorption);
}

static ff_material_record record_of(const ff_surface *surface) {
    double rotation = ff_radians(surface->anisotropy_rotation);
    return (ff_material_record){
        .emissive =
            ff_float3_of(ff_scale(ff_vec3_of(surface->emissive), surface->emissive_strength)),
        .alpha_cutoff = surface->alpha_cutoff,
        .metallic = FF_CLAMP(surface->metallic, 0, 1),
        .roughness = FF_CLAMP(surface->roughness, 0, 1),
        .normal_scale = surface->normal_scale,
        .occlusion_strength = surface->occlusion_strength,
        .specular_color = ff_float3_at(surface->specular_color),
        .specular = surface->specular,
        .phong_ambient = ff_float3_at(surface->phong_ambient),
        .shininess = surface->shininess,
        .phong_diffuse = ff_float3_at(surface->phong_diffuse),
        .ior = surface->ior,
        .phong_specular = ff_float3_at(surface->phong_specular),
        .transmission = FF_MIN(surface->transmission, 1),
        .sheen_color = ff_float3_at(surface->sheen_color),
        .sheen_roughness = surface->sheen_roughness,
        .absorption = absorption_of(surface),
        .thickness = surface->thickness,
        .clearcoat = surface->clearcoat,
        .clearcoat_roughness = FF_CLAMP(surface->clearcoat_roughness, 0, 1),
        .clearcoat_normal_scale = surface->clearcoat_normal_scale,
        .iridescence = surface->iridescence,
        .iridescence_ior = surface->iridescence_ior,
        .iridescence_thickness = {surface->iridescence_thickness[0],
                                  surface->iridescence_thickness[1]},
        .anisotropy_direction = {(float)cos(rotation), (float)sin(rotation)},
        .anisotropy = surface->anisotropy,
        .ptex_exposure = surface->ptex_exposure,
        .ptex_power = 1 / surface->ptex_gamma,
        .ptex_saturation = surface->ptex_saturation};
}

ff_prepared_material ff_material_prepare(const ff_material *simple) {
    ff_prepared_material material = {*simple, record_of(&simple->surface), features_of(simple)};
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        material.maps |= when(simple->maps[slot].texture, FF_BIT(slot));
    }
    material.maps &= maps_read_with(material.features);
    return material;
}

uint32_t ff_features_on_mesh(const ff_prepared_material *material, const ff_mesh *mesh) {
    bool triangles = mesh->topology == FF_TRIANGLES;
    return material->features | when(mesh->colors, FF_VERTEX_COLORS) |
           when(mesh->normals, FF_VERTEX_NORMALS) |
           when(mesh->normals && mesh->tangents, FF_VERTEX_TANGENTS) |
           when(triangles && material->source.surface.double_sided, FF_TWO_SIDED) |
           when(!triangles, FF_POINTS_OR_LINES) | when(!triangles && !mesh->normals, FF_UNLIT);
}
