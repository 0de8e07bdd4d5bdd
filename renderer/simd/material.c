#include "renderer/simd/material.h"

#include <float.h>
#include <string.h>

#include "renderer/simd/samples.h"

#ifdef FF_LANES

typedef struct {
    int count;
    bool colored;
    floats lanes[FF_FACET_VECTORS][FF_GROUP_PIXELS]; // a pixel each, until they are transposed
    ff_coordinates coordinates[FF_GROUP_VECTORS];
    ff_footprint footprints[FF_CORE_MAPS][FF_GROUP_VECTORS];
    vectors maps[FF_CORE_MAPS][FF_GROUP_VECTORS];
    ff_sample_group result;
} group;

static bool prepare_filter(const ff_texture_use *use, uint8_t sharpen, ff_filter_state *filter) {
    const ff_texture *texture = use->texture;
    uint32_t levels = use->sampling.mips == FF_MIPS_NONE ? 1 : texture->level_count;
    *filter = (ff_filter_state){(int32_t)texture->width, (int32_t)texture->height,
                                (int32_t)levels - 1, .sampling = use->sampling};
    filter->sampling.sharpen += sharpen;
    for (uint32_t level = 1; level < levels; level++) {
        intptr_t start = ((intptr_t)texture->levels[level] - (intptr_t)texture->levels[0]) / 4;
        if (start < INT32_MIN / 2 || start > INT32_MAX / 2) {
            return false;
        }
        filter->starts[level] = (int32_t)start;
    }
    return true;
}

static bool have_same_coordinates(const ff_sampling *a, const ff_sampling *b) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are what is meant
    return a->uv_set == b->uv_set && memcmp(a->matrix, b->matrix, sizeof a->matrix) == 0;
}

bool ff_core_material_prepare(const ff_material *source, uint8_t sharpen,
                              ff_core_material *material) {
    material->source = source;
    material->sampling = NULL;
    material->emits = ff_surface_emits(&source->surface);
    int before = -1;
    for (ff_map_slot slot = 0; slot < (ff_map_slot)FF_CORE_MAPS; slot++) {
        const ff_texture_use *use = &source->maps[slot];
        ff_filter_state *filter = &material->filters[slot];
        if (!use->texture) {
            continue;
        }
        material->sampling = material->sampling ? material->sampling : &use->sampling;
        if (use->texture->format != (ff_map_is_srgb(slot) ? FF_TEXELS_SRGBA8 : FF_TEXELS_RGBA8) ||
            !have_same_coordinates(material->sampling, &use->sampling) ||
            !prepare_filter(use, sharpen, filter)) {
            return false;
        }
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
        if (before < 0 || memcmp(&material->filters[before], filter, sizeof *filter) != 0) {
            before = (int)slot;
        }
        material->footprint_of[slot] = before;
    }
    return true;
}

// Divides the weight out of the coordinates and the tint; directions keep its size. Snapping can
// give a sliver a pixel far outside it, where the weight and the tint may be anything.
KERNEL void interpolate(group *pixels, int vector) {
    floats *shape = &pixels->lanes[FF_SHAPE_LANES][vector * FF_LANES];
    floats *slope = &pixels->lanes[FF_SLOPE_LANES][vector * FF_LANES];
    floats *tint = &pixels->lanes[FF_TINT_LANES][vector * FF_LANES];
    transpose(shape);
    transpose(slope);
    transpose(tint);
    floats scale = 1 / slope[FF_WEIGHT];
    ff_coordinates *uv = &pixels->coordinates[vector];
#pragma GCC unroll 2
    for (int axis = 0; axis < 2; axis++) {
        uv->at[axis] = shape[FF_U + axis] * scale;
        uv->across[axis] = (slope[FF_U_DX + 2 * axis] - uv->at[axis] * slope[FF_WEIGHT_DX]) * scale;
        uv->down[axis] = (slope[FF_U_DY + 2 * axis] - uv->at[axis] * slope[FF_WEIGHT_DY]) * scale;
    }
    floats sign = both(scale, all(-0.0F));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        shape[FF_NORMAL + axis] = _mm256_xor_ps(shape[FF_NORMAL + axis], sign);
        if (pixels->colored) {
            tint[FF_TINT + axis] = between(tint[FF_TINT + axis] * scale, 0, FLT_MAX);
        }
    }
    tint[FF_DISTANCE] *= scale;
}

// Texels mostly come from main memory, so all are asked for before the first is needed.
KERNEL void find_texels(const ff_core_material *material, group *pixels, int vector) {
    for (int slot = 0; slot < FF_CORE_MAPS; slot++) {
        const ff_texture *texture = material->source->maps[slot].texture;
        if (!texture) {
            continue;
        }
        ff_footprint *footprint = &pixels->footprints[material->footprint_of[slot]][vector];
        if (material->footprint_of[slot] == slot) {
            find_footprint(&material->filters[slot], &pixels->coordinates[vector], footprint);
        }
        prefetch_texels(texture, footprint);
    }
}

KERNEL void read_map(const ff_core_material *material, ff_map_slot slot, group *pixels, int count) {
    const ff_texture *texture = material->source->maps[slot].texture;
    for (int at = 0; at < count; at++) {
        floats rgb[3] = {all(1), all(1), all(1)};
        if (texture) {
            filter_texels(texture, &pixels->footprints[material->footprint_of[slot]][at],
                          ff_map_is_srgb(slot), rgb);
        }
        floats *kept = pixels->maps[slot][at].at;
        if (slot != FF_MAP_METALLIC_ROUGHNESS) {
            kept[0] = rgb[0];
        }
        if (slot != FF_MAP_OCCLUSION) {
            kept[1] = rgb[1];
            kept[2] = rgb[2];
        }
    }
}

// Of any length.
KERNEL vectors shading_normal(const ff_material *source, const group *pixels, int vector) {
    const floats *shape = &pixels->lanes[FF_SHAPE_LANES][vector * FF_LANES];
    vectors normal = {{shape[FF_NORMAL], shape[FF_NORMAL + 1], shape[FF_NORMAL + 2]}};
    if (!source->maps[FF_MAP_NORMAL].texture) {
        return normal;
    }
    normal = unit(normal);
    vectors tangent = {{shape[FF_TANGENT], shape[FF_TANGENT + 1], shape[FF_TANGENT + 2]}};
    tangent = unit(sum(tangent, scaled(normal, -dot(normal, tangent))));
    const floats *n = normal.at;
    const floats *t = tangent.at;
    vectors bitangent = {
        {n[1] * t[2] - n[2] * t[1], n[2] * t[0] - n[0] * t[2], n[0] * t[1] - n[1] * t[0]}};
    const floats *texel = pixels->maps[FF_MAP_NORMAL][vector].at;
    floats handedness = pixels->lanes[FF_SLOPE_LANES][vector * FF_LANES + FF_HANDEDNESS];
    float strength = source->surface.normal_scale;
    return sum(sum(scaled(tangent, (2 * texel[0] - 1) * strength),
                   scaled(bitangent, (2 * texel[1] - 1) * strength * handedness)),
               scaled(normal, 2 * texel[2] - 1));
}

KERNEL void make_samples(const ff_core_material *material, group *pixels, int vector) {
    const ff_surface *surface = &material->source->surface;
    const floats *tint = &pixels->lanes[FF_TINT_LANES][vector * FF_LANES];
    const floats *finish = pixels->maps[FF_MAP_METALLIC_ROUGHNESS][vector].at;
    ff_samples *samples = &pixels->result.samples[vector];
    samples->color =
        product((vectors){{tint[0], tint[1], tint[2]}}, pixels->maps[FF_MAP_COLOR][vector]);
    samples->normal = shading_normal(material->source, pixels, vector);
    samples->roughness = finish[1] * FF_CLAMP(surface->roughness, 0, 1);
    samples->metallic = finish[2] * FF_CLAMP(surface->metallic, 0, 1);
    samples->occlusion =
        1 + (pixels->maps[FF_MAP_OCCLUSION][vector].at[0] - 1) * surface->occlusion_strength;
    samples->setup = tint[FF_SETUP];
    samples->ray[0] = tint[FF_RAY_X];
    samples->ray[1] = tint[FF_RAY_Y];
    samples->z = tint[FF_DISTANCE];
    if (material->emits) {
        samples->emission =
            product(scaled(all_of(surface->emissive), all(surface->emissive_strength)),
                    pixels->maps[FF_MAP_EMISSIVE][vector]);
    }
}

// One that has no direction faces the eye.
KERNEL vectors seen_normal(const ff_samples *samples) {
    vectors normal = unit(samples->normal);
    floats sound = at_least(dot(normal, normal), all(0.5F));
    if (bits_of(sound) != 0xFF) {
        vectors to_eye = unit((vectors){{-samples->ray[0], -samples->ray[1], all(-1)}});
        for (int axis = 0; axis < 3; axis++) {
            normal.at[axis] = choose(sound, normal.at[axis], to_eye.at[axis]);
        }
    }
    return normal;
}

KERNEL void write_data(const ff_surface *surface, const ff_fill_target *target,
                       const ff_sample_group *result) {
    for (int vector = 0; vector < result->count; vector++) {
        const ff_samples *samples = &result->samples[vector];
        vectors values = samples->color;
        if (target->kind == FF_FILL_NORMAL) {
            values = turned(target->to_world, seen_normal(samples));
        } else if (surface->model == FF_MODEL_PHONG) {
            values = product(values, all_of(surface->phong_diffuse));
        }
        for (int lane = 0; lane < FF_LANES; lane++) {
            const float pixel[3] = {values.at[0][lane], values.at[1][lane], values.at[2][lane]};
            memcpy(result->destinations[vector * FF_LANES + lane], pixel, sizeof pixel);
        }
    }
}

static AVX2 void fill_group(const ff_core_material *material, const ff_fill_target *target,
                            group *pixels) {
    // The last vector is filled up with copies of the last pixel.
    for (; pixels->count % FF_LANES; pixels->count++) {
        for (int vector = 0; vector < FF_FACET_VECTORS; vector++) {
            pixels->lanes[vector][pixels->count] = pixels->lanes[vector][pixels->count - 1];
        }
        pixels->result.destinations[pixels->count] = pixels->result.destinations[pixels->count - 1];
    }
    int count = pixels->count / FF_LANES;
    for (int vector = 0; vector < count; vector++) {
        interpolate(pixels, vector);
        find_texels(material, pixels, vector);
    }
    read_map(material, FF_MAP_COLOR, pixels, count);
    read_map(material, FF_MAP_METALLIC_ROUGHNESS, pixels, count);
    read_map(material, FF_MAP_NORMAL, pixels, count);
    read_map(material, FF_MAP_OCCLUSION, pixels, count);
    read_map(material, FF_MAP_EMISSIVE, pixels, count);
    for (int vector = 0; vector < count; vector++) {
        make_samples(material, pixels, vector);
    }
    pixels->result.count = count;
    pixels->result.specular = material->source->surface.specular;
    pixels->result.emits = material->emits;
    if (target->kind == FF_FILL_LIT) {
        ff_light_samples(target->lighting, &pixels->result);
    } else if (target->kind == FF_FILL_GBUFFER) {
        ff_pack_samples(&pixels->result);
    } else {
        write_data(&material->source->surface, target, &pixels->result);
    }
}

AVX2 void ff_core_material_fill(const ff_core_material *material, const ff_run *runs, bool colored,
                                const ff_fill_target *target) {
    const size_t words = target->words;
    group pixels;
    pixels.colored = colored;
    int count = 0;
    for (const ff_run *run = runs; run; run = run->next) {
        const ff_facet *facet = run->facet;
        floats row[FF_FACET_VECTORS];
#pragma GCC unroll 3
        for (int vector = 0; vector < FF_FACET_VECTORS; vector++) {
            row[vector] = facet->base[vector] + facet->down[vector] * (float)run->y;
        }
        uint32_t *texel = ff_fill_pixel(target, run->x, run->y);
        floats x = all(run->x);
        for (int left = run->length; left > 0; left--, x += 1, texel += words) {
#pragma GCC unroll 3
            for (int vector = 0; vector < FF_FACET_VECTORS; vector++) {
                pixels.lanes[vector][count] = row[vector] + facet->across[vector] * x;
            }
            pixels.result.destinations[count++] = texel;
            if (count == FF_GROUP_PIXELS) {
                pixels.count = count;
                fill_group(material, target, &pixels);
                count = 0;
            }
        }
    }
    pixels.count = count;
    fill_group(material, target, &pixels);
}

#endif
