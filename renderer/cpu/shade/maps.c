#include "renderer/cpu/shade/maps.h"

#include "protocol/view.h"
#include "renderer/cpu/lanes/functions.h"

#define MAP(name) FF_BIT(FF_MAP_##name)

// What shaders/lib reads of each.
static const uint8_t CHANNELS[FF_MAP_COUNT] = {[FF_MAP_COLOR] = FF_RGB,
                                               [FF_MAP_METALLIC_ROUGHNESS] = FF_GREEN | FF_BLUE,
                                               [FF_MAP_NORMAL] = FF_RGB,
                                               [FF_MAP_OCCLUSION] = FF_RED,
                                               [FF_MAP_EMISSIVE] = FF_RGB,
                                               [FF_MAP_SPECULAR] = FF_ALPHA,
                                               [FF_MAP_SPECULAR_COLOR] = FF_RGBA,
                                               [FF_MAP_CLEARCOAT] = FF_RED,
                                               [FF_MAP_CLEARCOAT_ROUGHNESS] = FF_GREEN,
                                               [FF_MAP_CLEARCOAT_NORMAL] = FF_RGB,
                                               [FF_MAP_SHEEN_COLOR] = FF_RGB,
                                               [FF_MAP_SHEEN_ROUGHNESS] = FF_ALPHA,
                                               [FF_MAP_TRANSMISSION] = FF_RED,
                                               [FF_MAP_THICKNESS] = FF_GREEN,
                                               [FF_MAP_IRIDESCENCE] = FF_RED,
                                               [FF_MAP_IRIDESCENCE_THICKNESS] = FF_GREEN,
                                               [FF_MAP_ANISOTROPY] = FF_RGB,
                                               [FF_MAP_AMBIENT] = FF_RGB,
                                               [FF_MAP_DIFFUSE_TRANSMISSION] = FF_ALPHA,
                                               [FF_MAP_DIFFUSE_TRANSMISSION_COLOR] = FF_RGB};

static uint32_t maps_for(ff_shading_kind kind, uint32_t features) {
    switch (kind) {
    case FF_SHADE_COLOR:
        return features & FF_UNLIT ? MAP(COLOR) : UINT32_MAX;
    case FF_SHADE_RELIEF:
        return 0;
    case FF_SHADE_NORMAL:
        return MAP(NORMAL);
    case FF_SHADE_ALBEDO:
        return MAP(COLOR);
    default:
        if (kind == FF_SHADE_CASTING && (features & FF_TRANSMISSION)) {
            return MAP(COLOR) | MAP(METALLIC_ROUGHNESS) | MAP(TRANSMISSION);
        }
        return features & FF_BLENDED ? MAP(COLOR) : 0;
    }
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

// Returns the slot that will hold its texels.
static uint8_t add_read(ff_map_reader *reader, const ff_texture_use *use, ff_map_slot slot,
                        unsigned channels, bool finest) {
    ff_map_read *read = &reader->reads[reader->count];
    *read = (ff_map_read){.channels = channels,
                          .finest = finest,
                          .slot = (uint8_t)slot,
                          .shared = (uint8_t)reader->count};
    ff_sampler_start(&read->sampler, use->texture, &use->sampling);
    reader->uv_sets |= FF_BIT(use->sampling.uv_set);
    for (ff_map_read *earlier = reader->reads; !finest && earlier < read; earlier++) {
        if (same_bytes(&earlier->sampler.layout, &read->sampler.layout,
                       sizeof read->sampler.layout)) {
            if (earlier->sampler.texels == read->sampler.texels &&
                earlier->sampler.srgb == read->sampler.srgb) {
                earlier->channels |= channels;
                return earlier->slot;
            }
            read->shared = earlier->shared;
        }
    }
    reader->count++;
    return (uint8_t)slot;
}

void ff_map_reader_start(ff_map_reader *reader, const ff_prepared_material *material,
                         ff_pixel_group *group) {
    const ff_texture_use *uses = material->source.maps;
    bool tests = group->kind == FF_SHADE_PRESENCE || group->kind == FF_SHADE_CASTING;
    reader->count = 0;
    reader->uv_sets = 0;
    group->maps = material->maps & maps_for(group->kind, group->features);
    for (uint32_t left = group->maps; left; left &= left - 1) {
        ff_map_slot slot = (ff_map_slot)__builtin_ctz(left);
        unsigned channels = CHANNELS[slot];
        if (slot == FF_MAP_COLOR && (group->features & FF_BLENDED)) {
            channels = group->kind == FF_SHADE_PRESENCE ? FF_ALPHA : FF_RGBA;
        }
        group->texels_of[slot] = add_read(reader, &uses[slot], slot, channels, false);
    }
    if (tests && (group->features & FF_CUT_OUT) && uses[FF_MAP_COLOR].texture) {
        group->maps |= MAP(COLOR);
        add_read(reader, &uses[FF_MAP_COLOR], FF_MAP_COLOR, FF_ALPHA, true);
    }
}

// u, v and the level.
static void find_places(const ff_map_read *read, const ff_coordinates *from, size_t count,
                        floats (*restrict places)[3]) {
    const ff_texture_layout *layout = &read->sampler.layout;
    const float(*rows)[3] = layout->sampling.matrix;
    const bool turned = rows[0][1] != 0 || rows[1][0] != 0;
    const float sides[2] = {(float)layout->width, (float)layout->height};
    for (size_t vector = 0, at = 0; vector < count; vector++, at += FF_LANES) {
        floats across = all(0);
        floats down = all(0);
        FF_UNROLL for (int axis = 0; axis < 2; axis++) {
            const float own = rows[axis][axis];
            const float other = rows[axis][!axis];
            floats place = load(from->at[axis] + at) * own + rows[axis][2];
            floats x = load(from->across[axis] + at) * (own * sides[axis]);
            floats y = load(from->down[axis] + at) * (own * sides[axis]);
            if (turned) {
                place += load(from->at[!axis] + at) * other;
                x += load(from->across[!axis] + at) * (other * sides[axis]);
                y += load(from->down[!axis] + at) * (other * sides[axis]);
            }
            places[vector][axis] = place;
            across += x * x;
            down += y * y;
        }
        places[vector][2] =
            read->finest ? all(0)
                         : 0.5F * rough_logarithm2(between(most(across, down), 1e-9F, 1e12F));
    }
}

// All texels are asked for before the first is needed.
void ff_read_maps(ff_map_reader *reader, const ff_coordinates coordinates[FF_UV_SETS],
                  ff_pixel_group *group) {
    const size_t count = whole_vectors(group->count) / FF_LANES;
    for (uint32_t at = 0; at < reader->count; at++) {
        const ff_map_read *read = &reader->reads[at];
        if (read->shared == at) {
            floats places[FF_GROUP_ROOM / FF_LANES][3];
            find_places(read, &coordinates[read->sampler.layout.sampling.uv_set], count, places);
            ff_find_footprints(&read->sampler.layout, places, count, reader->footprints[at]);
        }
        ff_prefetch_texels(&read->sampler, reader->footprints[read->shared], count);
    }
    for (const ff_map_read *read = reader->reads; read < reader->reads + reader->count; read++) {
        ff_filter_texels(&read->sampler, reader->footprints[read->shared], count, read->channels,
                         read->finest ? group->finest_alpha : group->texels[read->slot][0],
                         read->finest ? 0 : FF_GROUP_ROOM);
    }
}
