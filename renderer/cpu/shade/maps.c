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
                                               [FF_MAP_AMBIENT] = FF_RGB};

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
FF_INLINE void find_place(const ff_map_read *read, const ff_coordinates *from, uint32_t first,
                          floats place[3]) {
    const ff_texture_layout *layout = &read->sampler.layout;
    const float sides[2] = {(float)layout->width, (float)layout->height};
    floats across = all(0);
    floats down = all(0);
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        const float *row = layout->sampling.matrix[axis];
        place[axis] =
            load(from->at[0] + first) * row[0] + (load(from->at[1] + first) * row[1] + row[2]);
        const floats x =
            (load(from->across[0] + first) * row[0] + load(from->across[1] + first) * row[1]) *
            sides[axis];
        const floats y =
            (load(from->down[0] + first) * row[0] + load(from->down[1] + first) * row[1]) *
            sides[axis];
        across += x * x;
        down += y * y;
    }
    place[2] =
        read->finest ? all(0) : 0.5F * rough_logarithm2(between(most(across, down), 1e-9F, 1e12F));
}

// All texels are asked for before the first is needed.
void ff_read_maps(ff_map_reader *reader, const ff_coordinates coordinates[FF_UV_SETS],
                  ff_pixel_group *group) {
    const uint32_t count = whole_vectors(group->count) / FF_LANES;
    for (uint32_t vector = 0; vector < count; vector++) {
        for (uint32_t at = 0; at < reader->count; at++) {
            const ff_map_read *read = &reader->reads[at];
            ff_footprint *footprint = &reader->footprints[read->shared][vector];
            if (read->shared == at) {
                floats place[3];
                find_place(read, &coordinates[read->sampler.layout.sampling.uv_set],
                           vector * FF_LANES, place);
                ff_find_footprint(&read->sampler.layout, place, footprint);
            }
            ff_prefetch_texels(&read->sampler, footprint);
        }
    }
    for (const ff_map_read *read = reader->reads; read < reader->reads + reader->count; read++) {
        for (uint32_t vector = 0; vector < count; vector++) {
            float *values = read->finest ? group->finest_alpha : group->texels[read->slot][0];
            ff_filter_texels(&read->sampler, &reader->footprints[read->shared][vector],
                             read->channels, values + vector * FF_LANES,
                             read->finest ? 0 : FF_GROUP_ROOM);
        }
    }
}
