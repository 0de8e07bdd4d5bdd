#include "renderer/gl/geometry/materials.h"

#include <stdlib.h>

#include "protocol/view.h"
#include "renderer/gl/resources/bindings.h"
#include "renderer/gl/resources/residents.h"

// The Material block of shaders/gl/lib/material.glsl.
typedef struct {
    float emissive[3], alpha_cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    float specular_color[3], specular;
    float phong_ambient[3], shininess;
    float phong_diffuse[3], ior;
    float phong_specular[4];
    float ptex[4];
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale, transmission;
    float sheen_color[3], sheen_roughness;
    float absorption[3], thickness;
    float iridescence, iridescence_ior, iridescence_thickness[2];
    float anisotropy[4];
    float uv_rows[FF_MAP_COUNT][2][4];
} material_block;

struct ff_material_state {
    struct {
        size_t start, length; // of the definitions in `text`
        uint32_t maps;        // a bit for each slot to bind
    } details[FF_DETAIL_COUNT];
};

static const char *const MAP_NAMES[FF_MAP_COUNT] = {
    [FF_MAP_COLOR] = "COLOR",
    [FF_MAP_METALLIC_ROUGHNESS] = "METALLIC_ROUGHNESS",
    [FF_MAP_NORMAL] = "NORMAL",
    [FF_MAP_OCCLUSION] = "OCCLUSION",
    [FF_MAP_EMISSIVE] = "EMISSIVE",
    [FF_MAP_SPECULAR] = "SPECULAR",
    [FF_MAP_SPECULAR_COLOR] = "SPECULAR_COLOR",
    [FF_MAP_CLEARCOAT] = "CLEARCOAT",
    [FF_MAP_CLEARCOAT_ROUGHNESS] = "CLEARCOAT_ROUGHNESS",
    [FF_MAP_CLEARCOAT_NORMAL] = "CLEARCOAT_NORMAL",
    [FF_MAP_SHEEN_COLOR] = "SHEEN_COLOR",
    [FF_MAP_SHEEN_ROUGHNESS] = "SHEEN_ROUGHNESS",
    [FF_MAP_TRANSMISSION] = "TRANSMISSION",
    [FF_MAP_THICKNESS] = "THICKNESS",
    [FF_MAP_IRIDESCENCE] = "IRIDESCENCE",
    [FF_MAP_IRIDESCENCE_THICKNESS] = "IRIDESCENCE_THICKNESS",
    [FF_MAP_ANISOTROPY] = "ANISOTROPY",
    [FF_MAP_AMBIENT] = "AMBIENT",
};

bool ff_batch_is_unlit(const ff_plan *plan, const ff_batch *batch) {
    const ff_mesh *mesh = batch->key.mesh;
    return plan->materials.items[batch->key.material].surface.model == FF_MODEL_UNLIT ||
           (mesh->topology != FF_TRIANGLES && !mesh->normals);
}

static bool is_all(const float color[3], float value) {
    return color[0] == value && color[1] == value && color[2] == value;
}

bool ff_batch_is_core(const ff_plan *plan, const ff_batch *batch) {
    const ff_material *material = &plan->materials.items[batch->key.material];
    const ff_surface *surface = &material->surface;
    return surface->model == FF_MODEL_PBR && !ff_batch_is_unlit(plan, batch) &&
           batch->key.bucket <= FF_BUCKET_CUT && !surface->specular_glossiness &&
           (surface->specular == 0 || surface->specular == 1) &&
           is_all(surface->specular_color, 1) && surface->ior == FF_DEFAULT_SURFACE.ior &&
           !material->maps[FF_MAP_SPECULAR].texture &&
           !material->maps[FF_MAP_SPECULAR_COLOR].texture && surface->clearcoat == 0 &&
           is_all(surface->sheen_color, 0) && surface->iridescence == 0 && surface->anisotropy == 0;
}

static material_block block_of(const ff_material *material) {
    const ff_surface *surface = &material->surface;
    material_block block = {
        .alpha_cutoff = surface->alpha_cutoff,
        .metallic = FF_CLAMP(surface->metallic, 0, 1),
        .roughness = FF_CLAMP(surface->roughness, 0, 1),
        .normal_scale = surface->normal_scale,
        .occlusion_strength = surface->occlusion_strength,
        .specular = surface->specular,
        .shininess = surface->shininess,
        .ior = surface->ior,
        .clearcoat = surface->clearcoat,
        .clearcoat_roughness = FF_CLAMP(surface->clearcoat_roughness, 0, 1),
        .clearcoat_normal_scale = surface->clearcoat_normal_scale,
        .transmission = FF_MIN(surface->transmission, 1),
        .sheen_roughness = surface->sheen_roughness,
        .thickness = surface->thickness,
        .iridescence = surface->iridescence,
        .iridescence_ior = surface->iridescence_ior,
        .iridescence_thickness = {surface->iridescence_thickness[0],
                                  surface->iridescence_thickness[1]},
        .anisotropy = {(float)cos(ff_radians(surface->anisotropy_rotation)),
                       (float)sin(ff_radians(surface->anisotropy_rotation)), surface->anisotropy},
        .ptex = {surface->ptex_exposure, 1 / surface->ptex_gamma, surface->ptex_saturation}};
    for (int channel = 0; channel < 3; channel++) {
        block.emissive[channel] = surface->emissive[channel] * surface->emissive_strength;
        block.specular_color[channel] = surface->specular_color[channel];
        block.sheen_color[channel] = surface->sheen_color[channel];
        if (surface->attenuation_distance > 0) {
            block.absorption[channel] = -logf(FF_MAX(surface->attenuation_color[channel], 1e-6F)) /
                                        surface->attenuation_distance;
        }
        block.phong_ambient[channel] = surface->phong_ambient[channel];
        block.phong_diffuse[channel] = surface->phong_diffuse[channel];
        block.phong_specular[channel] = surface->phong_specular[channel];
    }
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        for (int row = 0; row < 2; row++) {
            memcpy(block.uv_rows[slot][row], material->maps[slot].sampling.matrix[row],
                   3 * sizeof(float));
        }
    }
    return block;
}

static bool looks_at(const ff_surface *surface, ff_detail detail, ff_map_slot slot) {
    if (detail == FF_DETAIL_COVERAGE) {
        return slot == FF_MAP_COLOR && surface->alpha_mode != FF_ALPHA_OPAQUE;
    }
    if (detail == FF_DETAIL_DATA || surface->model == FF_MODEL_UNLIT) {
        return slot == FF_MAP_COLOR || slot == FF_MAP_NORMAL;
    }
    return true;
}

static bool is_same_use(const ff_texture_use *a, const ff_texture_use *b) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are what is meant
    return memcmp(a, b, sizeof *a) == 0;
}

// Slots that hold the same texture in the same way share one unit, and so one sample.
static uint32_t define_maps(const ff_material *material, ff_detail detail, ff_defines *defines) {
    static const ff_sampling unmoved = {.matrix = {{1, 0, 0}, {0, 1, 0}}};
    uint32_t bound = 0;
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        const ff_texture_use *use = &material->maps[slot];
        if (!use->texture || !looks_at(&material->surface, detail, (ff_map_slot)slot)) {
            continue;
        }
        int unit = 0;
        while (unit < slot && !(bound & FF_BIT(unit) && is_same_use(use, &material->maps[unit]))) {
            unit++;
        }
        bound |= FF_BIT(unit);
        const char *name = MAP_NAMES[slot];
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
        if (memcmp(use->sampling.matrix, unmoved.matrix, sizeof unmoved.matrix) == 0) {
            ff_define(defines, "%s_UV v_uv%d", name, use->sampling.uv_set);
        } else {
            ff_define(defines, "%s_UV moved_uv(v_uv%d, %d)", name, use->sampling.uv_set, unit);
        }
        ff_define(defines, "%s_MAP texture(u_map%d, %s_UV)", name, unit, name);
    }
    return bound;
}

static void define_surface(const ff_surface *surface, ff_detail detail, ff_defines *defines) {
    ff_define_if(defines, surface->alpha_mode == FF_ALPHA_MASK, "CUT_OUT");
    ff_define_if(defines, surface->alpha_mode == FF_ALPHA_BLEND, "BLENDED");
    if (detail == FF_DETAIL_COVERAGE) {
        return;
    }
    ff_define_if(defines, surface->ptex, "PTEX");
    ff_define_if(defines, surface->model == FF_MODEL_PHONG, "PHONG");
    ff_define_if(defines,
                 surface->model == FF_MODEL_PHONG && surface->highlight == FF_HIGHLIGHT_BLINN,
                 "BLINN");
    if (detail == FF_DETAIL_SHADING && surface->model == FF_MODEL_PBR) {
        ff_define_if(defines, surface->specular_glossiness, "SPECULAR_GLOSSINESS");
        ff_define_if(defines, surface->clearcoat > 0, "CLEARCOAT");
        ff_define_if(defines, !is_all(surface->sheen_color, 0), "SHEEN");
        ff_define_if(defines, surface->transmission > 0, "TRANSMISSION");
        ff_define_if(defines, surface->iridescence > 0, "IRIDESCENCE");
        ff_define_if(defines, surface->anisotropy != 0, "ANISOTROPY");
    }
}

void ff_gl_materials_prepare(ff_gl_materials *materials, ff_gl *gl, const ff_plan *plan) {
    materials->plan = plan;
    GLint alignment = 1;
    glGetIntegerv(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, &alignment);
    materials->block_stride = (sizeof(material_block) + alignment - 1) / alignment * alignment;
    size_t count = plan->materials.count;
    uint8_t *blocks = calloc(count + 1, materials->block_stride);
    ff_buffer_free(&materials->text);
    ff_buffer_append_text(&materials->text, "");
    if (ff_gl_require(gl, blocks && ff_array_reserve(&materials->states, count))) {
        for (size_t at = 0; at < count; at++) {
            const ff_material *material = &plan->materials.items[at];
            material_block block = block_of(material);
            memcpy(blocks + at * materials->block_stride, &block, sizeof block);
            for (ff_detail detail = 0; detail < FF_DETAIL_COUNT; detail++) {
                ff_defines defines;
                defines.length = 0;
                define_surface(&material->surface, detail, &defines);
                struct ff_material_state *state = &materials->states.items[at];
                state->details[detail].maps = define_maps(material, detail, &defines);
                state->details[detail].start = materials->text.size;
                state->details[detail].length = defines.length;
                ff_buffer_append(&materials->text, defines.text, defines.length);
            }
        }
        ff_gl_require(gl, !materials->text.failed);
        ff_gl_fill_buffer(gl, &materials->buffer, blocks, (count + 1) * materials->block_stride);
        // llvmpipe reads a bound range even if no shader does, and the old one may be past the end.
        glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_MATERIAL, 0);
    }
    free(blocks);
}

void ff_gl_materials_free(ff_gl_materials *materials, ff_gl *gl) {
    ff_gl_delete_buffer(gl, &materials->buffer);
    ff_buffer_free(&materials->text);
    free(materials->states.items);
}

void ff_gl_materials_define(const ff_gl_materials *materials, const ff_batch *batch,
                            ff_detail detail, ff_defines *defines) {
    const ff_plan *plan = materials->plan;
    const struct ff_material_state *state = &materials->states.items[batch->key.material];
    const ff_surface *surface = &plan->materials.items[batch->key.material].surface;
    const ff_mesh *mesh = batch->key.mesh;
    ff_defines_append(defines, (const char *)materials->text.data + state->details[detail].start,
                      state->details[detail].length);
    bool colored = detail != FF_DETAIL_COVERAGE || surface->alpha_mode != FF_ALPHA_OPAQUE;
    ff_define_if(defines, colored && mesh->colors, "VERTEX_COLORS");
    if (detail == FF_DETAIL_COVERAGE) {
        return;
    }
    bool triangles = mesh->topology == FF_TRIANGLES;
    ff_define_if(defines, mesh->normals, "VERTEX_NORMALS");
    ff_define_if(defines, mesh->normals && mesh->tangents, "VERTEX_TANGENTS");
    ff_define_if(defines, !triangles, "POINTS_OR_LINES");
    ff_define_if(defines, triangles && surface->double_sided, "TWO_SIDED");
    ff_define_if(defines, detail == FF_DETAIL_SHADING && ff_batch_is_unlit(plan, batch), "UNLIT");
}

void ff_gl_materials_bind(const ff_gl_materials *materials, ff_gl *gl, uint32_t material,
                          ff_detail detail, uint8_t sharpen) {
    const ff_material *source = &materials->plan->materials.items[material];
    if (detail == FF_DETAIL_COVERAGE && source->surface.alpha_mode == FF_ALPHA_OPAQUE) {
        return;
    }
    glBindBufferRange(GL_UNIFORM_BUFFER, FF_BLOCK_MATERIAL, materials->buffer,
                      (GLintptr)(material * materials->block_stride), sizeof(material_block));
    uint32_t maps = materials->states.items[material].details[detail].maps;
    for (; maps; maps &= maps - 1) {
        const ff_texture_use *use = &source->maps[__builtin_ctz(maps)];
        ff_gl_bind_texture(gl, (GLuint)__builtin_ctz(maps), use->texture, &use->sampling, sharpen);
    }
}
