#include "renderer/gl/passes/shadows.h"

#include <stdlib.h>

#include "renderer/gl/resources/bindings.h"

static const double DEPTH_ROUNDING = 2e-7; // of a parallel map's range

// The Placement of shaders/gl/host/shadows.glsl.
struct ff_gl_placement {
    float corners[FF_MOST_SHADOW_MAPS][2];
    float scale, offset, nothing, unused;
};

static void size_atlas(ff_gl_shadows *shadows, ff_gl *gl, const ff_shadow_set *set) {
    uint64_t area = 0;
    for (size_t at = 0; at < set->fits.count; at++) {
        const ff_shadow_fit *fit = &set->fits.items[at];
        area += (uint64_t)fit->count * fit->side * fit->side;
    }
    ff_image shape = {.format = GL_DEPTH_COMPONENT32F,
                      .width = FF_LEAST_SHADOW_SIDE,
                      .height = FF_LEAST_SHADOW_SIDE};
    while ((uint64_t)shape.width * shape.height < area) {
        *(shape.width == shape.height ? &shape.width : &shape.height) *= 2;
    }
    // A larger one is kept, as cascades come and go with the view.
    uint64_t held = (uint64_t)shadows->atlas.width * shadows->atlas.height;
    if (held < area || held > 4 * (uint64_t)shape.width * shape.height || held == 0) {
        ff_gl_delete_image(gl, &shadows->atlas);
        shadows->atlas = ff_gl_create_image(gl, shape);
        shadows->maps.count = 0;
    }
}

static uint32_t even_bits(uint64_t value) {
    uint32_t result = 0;
    for (int bit = 0; value; bit++, value >>= 2) {
        result |= (uint32_t)(value & 1) << bit;
    }
    return result;
}

static void update_map(const ff_gl_shadows *shadows, ff_gl_casters *casters,
                       const ff_changes *changes, const ff_gl_map *wanted, ff_gl_map *held) {
    ff_rect changed;
    if (wanted->x != held->x || wanted->y != held->y ||
        !ff_frustum_equals(&wanted->frustum, &held->frustum)) {
        *held = *wanted;
        ff_gl_draw_caster_map(casters, held, NULL, shadows->solid_alpha, &shadows->atlas);
    } else if (ff_changed_texels(changes, &held->frustum, &changed)) {
        ff_gl_draw_caster_map(casters, held, &changed, shadows->solid_alpha, &shadows->atlas);
    }
}

// Squares of falling size, laid along a Z-order curve, leave no gaps.
static void update_maps(ff_gl_shadows *shadows, ff_gl_casters *casters, const ff_shadow_set *set,
                        const ff_changes *changes) {
    uint64_t filled = 0;
    for (uint32_t side = FF_SHADOW_ATLAS_SIDE; side >= FF_LEAST_SHADOW_SIDE; side /= 2) {
        for (size_t at = 0; at < set->fits.count; at++) {
            const ff_shadow_fit *fit = &set->fits.items[at];
            for (uint32_t map = 0; fit->side == side && map < fit->count; map++) {
                ff_gl_map wanted = {ff_shadow_frustum(fit, map), even_bits(filled),
                                    even_bits(filled >> 1)};
                update_map(shadows, casters, changes, &wanted,
                           &shadows->maps.items[at * FF_MOST_SHADOW_MAPS + map]);
                filled += (uint64_t)side * side;
            }
        }
    }
}

// Forgets the maps that are not in use, since others may take their places.
static void keep_used_maps(ff_gl_shadows *shadows, const ff_shadow_set *set) {
    size_t count = set->fits.count * FF_MOST_SHADOW_MAPS;
    for (size_t at = 0; at < count; at++) {
        if (at >= shadows->maps.count ||
            at % FF_MOST_SHADOW_MAPS >= set->fits.items[at / FF_MOST_SHADOW_MAPS].count) {
            shadows->maps.items[at] = (ff_gl_map){0};
        }
    }
    shadows->maps.count = count;
}

static struct ff_gl_placement placement_of(const ff_shadow_fit *fit, const ff_gl_map *maps) {
    struct ff_gl_placement placement = {.scale = 1, .nothing = (float)(fit->near / fit->far)};
    if (fit->kind == FF_SHADOW_PARALLEL) {
        placement = (struct ff_gl_placement){
            .scale = (float)(fit->near - fit->far), .offset = (float)-fit->near, .nothing = 1};
    }
    for (uint32_t map = 0; map < fit->count; map++) {
        placement.corners[map][0] = (float)maps[map].x;
        placement.corners[map][1] = (float)maps[map].y;
    }
    return placement;
}

static void bind(ff_gl_shadows *shadows, ff_gl *gl, const ff_shadow_set *set) {
    size_t count = set->fits.count;
    for (size_t at = 0; at < count; at++) {
        const ff_shadow_fit *fit = &set->fits.items[at];
        shadows->placements.items[at] =
            placement_of(fit, &shadows->maps.items[at * FF_MOST_SHADOW_MAPS]);
        shadows->records.items[at] = set->records.items[at];
        if (fit->kind == FF_SHADOW_PARALLEL) {
            shadows->records.items[at].bias += (float)(DEPTH_ROUNDING * (fit->far - fit->near));
        }
    }
    ff_gl_bind_image(FF_UNIT_SHADOW_ATLAS, &shadows->atlas);
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, FF_STORAGE_SHADOWS, &shadows->record_buffer,
                    shadows->records.items, count * sizeof *shadows->records.items);
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, FF_STORAGE_PLACEMENTS, &shadows->placement_buffer,
                    shadows->placements.items, count * sizeof *shadows->placements.items);
}

void ff_gl_shadows_update(ff_gl_shadows *shadows, ff_gl_casters *casters, const ff_shadow_set *set,
                          float solid_alpha) {
    ff_gl *gl = casters->gl;
    size_t count = set->fits.count;
    if (!ff_gl_require(gl, ff_array_reserve(&shadows->maps, count * FF_MOST_SHADOW_MAPS) &&
                               ff_array_reserve(&shadows->records, count) &&
                               ff_array_reserve(&shadows->placements, count))) {
        return;
    }
    ff_changes changes = ff_changes_since(&casters->prepared->changes, &shadows->changes_seen);
    if (changes.everywhere || solid_alpha != shadows->solid_alpha) {
        shadows->maps.count = 0;
    }
    shadows->solid_alpha = solid_alpha;
    size_atlas(shadows, gl, set);
    keep_used_maps(shadows, set);
    update_maps(shadows, casters, set, &changes);
    bind(shadows, gl, set);
}

void ff_gl_shadows_free(ff_gl_shadows *shadows, ff_gl *gl) {
    ff_gl_delete_image(gl, &shadows->atlas);
    ff_gl_delete_buffer(gl, &shadows->record_buffer);
    ff_gl_delete_buffer(gl, &shadows->placement_buffer);
    free(shadows->maps.items);
    free(shadows->records.items);
    free(shadows->placements.items);
}
