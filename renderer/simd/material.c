#include "renderer/simd/material.h"

#include <string.h>

#include "renderer/simd/gbuffer.h"

#ifdef FF_LANES

// Pixels go through each step in groups, so that the processor overlaps their texture reads.
enum { GROUP_VECTORS = 16, GROUP_PIXELS = GROUP_VECTORS * FF_LANES };

typedef struct {
    floats at[3];
} vectors;

typedef struct {
    int count;
    floats lanes[FF_FACET_VECTORS][GROUP_PIXELS]; // a pixel each, until they are transposed
    uint32_t *destinations[GROUP_PIXELS];
    ff_coordinates coordinates[GROUP_VECTORS];
    ff_footprint footprints[FF_CORE_MAPS][GROUP_VECTORS];
    vectors maps[FF_CORE_MAPS][GROUP_VECTORS];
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

// Turns four rows of two halves into four columns of two halves.
KERNEL void transpose_halves(floats rows[4]) {
    floats low[2] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])};
    floats high[2] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
    rows[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
    rows[1] = _mm256_shuffle_ps(low[0], low[1], 0xEE);
    rows[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
    rows[3] = _mm256_shuffle_ps(high[0], high[1], 0xEE);
}

KERNEL void transpose(floats rows[FF_LANES]) {
    floats columns[FF_LANES];
#pragma GCC unroll 4
    for (int at = 0; at < 4; at++) {
        columns[at] = _mm256_permute2f128_ps(rows[at], rows[at + 4], 0x20);
        columns[at + 4] = _mm256_permute2f128_ps(rows[at], rows[at + 4], 0x31);
    }
    transpose_halves(columns);
    transpose_halves(columns + 4);
#pragma GCC unroll 8
    for (int at = 0; at < FF_LANES; at++) {
        rows[at] = columns[at];
    }
}

// Divides the weight out of the coordinates and the tint; directions keep it.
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
#pragma GCC unroll 4
    for (int lane = 0; lane <= FF_SETUP; lane++) {
        tint[lane] *= scale;
    }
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

KERNEL floats dot(vectors a, vectors b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

KERNEL vectors scaled(vectors v, floats factor) {
    return (vectors){{v.at[0] * factor, v.at[1] * factor, v.at[2] * factor}};
}

KERNEL vectors sum(vectors a, vectors b) {
    return (vectors){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

KERNEL vectors unit(vectors v) {
    return scaled(v, 1 / _mm256_sqrt_ps(most(dot(v, v), all(1e-37F))));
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

// The words of shaders/lib/gbuffer.glsl.
KERNEL ints shifted(ints value, int bits) {
    return (ints)_mm256_slli_epi32((__m256i)value, bits);
}

KERNEL ints field(floats share, int bits, int first_bit) {
    return shifted(to_ints(between(share, 0, 1) * (float)((1 << bits) - 1)), first_bit);
}

KERNEL ints pack_color(const floats tint[3], vectors texel) {
    return field(_mm256_sqrt_ps(tint[0] * texel.at[0]), 11, 0) |
           field(_mm256_sqrt_ps(tint[1] * texel.at[1]), 11, 11) |
           field(_mm256_sqrt_ps(tint[2] * texel.at[2]), 10, 22);
}

KERNEL ints pack_normal(vectors normal) {
    floats size = magnitude(normal.at[0]) + magnitude(normal.at[1]) + magnitude(normal.at[2]);
    normal = scaled(normal, 1 / most(size, all(1e-20F)));
    floats towards = at_least(all(0), normal.at[2]);
    ints halves[2];
#pragma GCC unroll 2
    for (int axis = 0; axis < 2; axis++) {
        floats folded = _mm256_or_ps(magnitude(1 - magnitude(normal.at[1 - axis])),
                                     both(normal.at[axis], all(-0.0F)));
        halves[axis] =
            to_ints(between(choose(towards, normal.at[axis], folded), -1, 1) * INT16_MAX);
    }
    return (halves[0] & 0xFFFF) | shifted(halves[1], 16);
}

KERNEL ints pack_finish(const ff_surface *surface, const group *pixels, int vector) {
    const floats *finish = pixels->maps[FF_MAP_METALLIC_ROUGHNESS][vector].at;
    floats occlusion =
        1 + (pixels->maps[FF_MAP_OCCLUSION][vector].at[0] - 1) * surface->occlusion_strength;
    floats setup = between(pixels->lanes[FF_TINT_LANES][vector * FF_LANES + FF_SETUP], 0,
                           FF_GBUFFER_SETUPS - 1);
    return field(finish[1] * FF_CLAMP(surface->roughness, 0, 1), 9, 0) |
           field(finish[2] * FF_CLAMP(surface->metallic, 0, 1), 8, 9) | field(occlusion, 7, 17) |
           field(all(surface->specular), 1, 24) | shifted(to_ints(setup) + 1, 25);
}

KERNEL ints pack_emission(const ff_surface *surface, vectors texel) {
    floats peak = all(1.6e-5F);
    for (int channel = 0; channel < 3; channel++) {
        texel.at[channel] =
            between(texel.at[channel] * (surface->emissive[channel] * surface->emissive_strength),
                    0, 65000);
        peak = most(peak, texel.at[channel]);
    }
    ints exponent = ((ints)peak >> 23) - 111;
    ints word = shifted(exponent, 27);
    for (int channel = 0; channel < 3; channel++) {
        word |= shifted(
            to_ints(least(texel.at[channel] * (floats)shifted(151 - exponent, 23), all(511))),
            9 * channel);
    }
    return word;
}

KERNEL void store(const ff_core_material *material, const group *pixels, int vector) {
    const ff_surface *surface = &material->source->surface;
    floats words[FF_GBUFFER_WORDS] = {
        (floats)pack_color(&pixels->lanes[FF_TINT_LANES][vector * FF_LANES],
                           pixels->maps[FF_MAP_COLOR][vector]),
        (floats)pack_normal(shading_normal(material->source, pixels, vector)),
        (floats)pack_finish(surface, pixels, vector),
        material->emits ? (floats)pack_emission(surface, pixels->maps[FF_MAP_EMISSIVE][vector])
                        : all(0)};
    transpose_halves(words);
    uint32_t *const *destinations = &pixels->destinations[vector * FF_LANES];
#pragma GCC unroll 4
    for (int at = 0; at < 4; at++) {
        _mm256_storeu2_m128((float *)destinations[at + 4], (float *)destinations[at], words[at]);
    }
}

static AVX2 void fill_group(const ff_core_material *material, group *pixels) {
    // The last vector is filled up with copies of the last pixel.
    for (; pixels->count % FF_LANES; pixels->count++) {
        for (int vector = 0; vector < FF_FACET_VECTORS; vector++) {
            pixels->lanes[vector][pixels->count] = pixels->lanes[vector][pixels->count - 1];
        }
        pixels->destinations[pixels->count] = pixels->destinations[pixels->count - 1];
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
        store(material, pixels, vector);
    }
}

AVX2 void ff_core_material_fill(const ff_core_material *material, const ff_run *runs,
                                uint32_t *texels, size_t width) {
    group pixels;
    int count = 0;
    for (const ff_run *run = runs; run; run = run->next) {
        const ff_facet *facet = run->facet;
        floats row[FF_FACET_VECTORS];
#pragma GCC unroll 3
        for (int vector = 0; vector < FF_FACET_VECTORS; vector++) {
            row[vector] = facet->base[vector] + facet->down[vector] * (float)run->y;
        }
        uint32_t *texel = texels + FF_GBUFFER_WORDS * (run->y * width + run->x);
        floats x = all(run->x);
        for (int left = run->length; left > 0; left--, x += 1, texel += FF_GBUFFER_WORDS) {
#pragma GCC unroll 3
            for (int vector = 0; vector < FF_FACET_VECTORS; vector++) {
                pixels.lanes[vector][count] = row[vector] + facet->across[vector] * x;
            }
            pixels.destinations[count++] = texel;
            if (count == GROUP_PIXELS) {
                pixels.count = count;
                fill_group(material, &pixels);
                count = 0;
            }
        }
    }
    pixels.count = count;
    fill_group(material, &pixels);
}

#endif
