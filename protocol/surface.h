// How a surface looks, apart from its textures. Scenes and packs share these types.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { FF_MODEL_PBR, FF_MODEL_PHONG, FF_MODEL_UNLIT } ff_shading_model;
typedef enum { FF_ALPHA_OPAQUE, FF_ALPHA_MASK, FF_ALPHA_BLEND } ff_alpha_mode;
typedef enum { FF_HIGHLIGHT_PHONG, FF_HIGHLIGHT_BLINN } ff_highlight;

// A material's texture slots. Channels are glTF's.
typedef enum {
    FF_MAP_COLOR, // also Phong's diffuse texture
    FF_MAP_METALLIC_ROUGHNESS,
    FF_MAP_NORMAL,
    FF_MAP_OCCLUSION,
    FF_MAP_EMISSIVE,
    FF_MAP_SPECULAR,
    FF_MAP_SPECULAR_COLOR, // also Phong's specular texture, and the specular-glossiness texture
    FF_MAP_CLEARCOAT,
    FF_MAP_CLEARCOAT_ROUGHNESS,
    FF_MAP_CLEARCOAT_NORMAL,
    FF_MAP_SHEEN_COLOR,
    FF_MAP_SHEEN_ROUGHNESS,
    FF_MAP_TRANSMISSION,
    FF_MAP_THICKNESS,
    FF_MAP_IRIDESCENCE,
    FF_MAP_IRIDESCENCE_THICKNESS,
    FF_MAP_ANISOTROPY,
    FF_MAP_AMBIENT, // Phong; the last that a rasteriser reads
    FF_MAP_DIFFUSE_TRANSMISSION,
    FF_MAP_DIFFUSE_TRANSMISSION_COLOR,
    FF_MAP_COUNT
} ff_map_slot;

static inline bool ff_map_is_srgb(ff_map_slot slot) {
    return slot == FF_MAP_COLOR || slot == FF_MAP_EMISSIVE || slot == FF_MAP_SPECULAR_COLOR ||
           slot == FF_MAP_SHEEN_COLOR || slot == FF_MAP_AMBIENT ||
           slot == FF_MAP_DIFFUSE_TRANSMISSION_COLOR;
}

// Linear colours. Every member is four bytes wide, so surfaces compare and hash as bytes.
typedef struct {
    ff_shading_model model;
    ff_alpha_mode alpha_mode;
    float alpha_cutoff;
    uint32_t double_sided;
    float color[4]; // in Phong it multiplies the ambient and the diffuse colour
    float emissive[3];
    float emissive_strength;
    float normal_scale;

    float metallic;
    float roughness;
    float occlusion_strength;
    float ior;
    float specular;
    float specular_color[3];
    // KHR_materials_pbrSpecularGlossiness: `specular_color` is the reflectance itself, and the
    // alpha of its map multiplies the glossiness, 1 - `roughness`.
    uint32_t specular_glossiness;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float sheen_color[3];
    float sheen_roughness;
    float transmission;
    float thickness;
    float attenuation_color[3];
    float attenuation_distance; // 0: no absorption
    float iridescence;
    float iridescence_ior;
    float iridescence_thickness[2]; // nanometres, least and most
    float anisotropy;
    float anisotropy_rotation; // degrees
    float diffuse_transmission;
    float diffuse_transmission_color[3];
    float dispersion; // 20 over the Abbe number

    float phong_ambient[3];
    float phong_diffuse[3];
    float phong_specular[3];
    float shininess;
    ff_highlight highlight;

    // A PTex model is unlit, and shows its texels through this curve instead of decoding them.
    uint32_t ptex;
    float ptex_exposure;
    float ptex_gamma;
    float ptex_saturation;
} ff_surface;

// A scene material's defaults. glTF differs in two: metallic 1 and roughness 1.
#define FF_DEFAULT_SURFACE ((ff_surface){FF_SURFACE_DEFAULTS})
#define FF_SURFACE_DEFAULTS                                                                        \
    .alpha_cutoff = 0.5F, .color = {1, 1, 1, 1}, .emissive_strength = 1, .normal_scale = 1,        \
    .roughness = 0.5F, .occlusion_strength = 1, .ior = 1.5F, .specular = 1,                        \
    .specular_color = {1, 1, 1}, .clearcoat_normal_scale = 1, .attenuation_color = {1, 1, 1},      \
    .iridescence_ior = 1.3F, .iridescence_thickness = {100, 400},                                  \
    .phong_ambient = {0.1F, 0.1F, 0.1F}, .phong_diffuse = {0.7F, 0.7F, 0.7F},                      \
    .phong_specular = {0.2F, 0.2F, 0.2F}, .shininess = 80, .ptex_exposure = 1, .ptex_gamma = 1,    \
    .ptex_saturation = 1, .diffuse_transmission_color = {1, 1, 1}

typedef enum { FF_WRAP_REPEAT, FF_WRAP_CLAMP, FF_WRAP_MIRROR } ff_wrap;
typedef enum { FF_FILTER_LINEAR, FF_FILTER_NEAREST } ff_filter;
typedef enum { FF_MIPS_LINEAR, FF_MIPS_NEAREST, FF_MIPS_NONE } ff_mip_filter;

// How a texture is laid on a surface. Coordinate (0,0) is the texture's top-left corner.
typedef struct {
    uint8_t wrap[2];    // ff_wrap, for u and v
    uint8_t magnify;    // ff_filter
    uint8_t minify;     // ff_filter
    uint8_t mips;       // ff_mip_filter
    uint8_t uv_set;     // 0 or 1
    uint8_t sharpen;    // mip levels to go finer by
    uint8_t unused;     // zero
    float matrix[2][3]; // rows, applied to (u, v, 1)
} ff_sampling;

#define FF_CLAMPED_SAMPLING ((ff_sampling){.wrap = {FF_WRAP_CLAMP, FF_WRAP_CLAMP}})
#define FF_DEFAULT_SAMPLING ((ff_sampling){.matrix = {{1, 0, 0}, {0, 1, 0}}})
