#include "renderer/gl/passes/shadows.h"

#include <stdlib.h>

#include "renderer/prepare/shadow_fit.h"

enum {
    LEAST_SIDE = 16,
    LEAST_DEFAULT_SIDE = 64,
    USUAL_ATLAS_SIDE = 4096, // maps whose size is ours to choose shrink to fit this
    LARGEST_ATLAS_SIDE = 8192
};
static const uint32_t DEFAULT_SIDES[] = {
    [FF_SHADOW_PARALLEL] = 2048, [FF_SHADOW_CONE] = 1024, [FF_SHADOW_CUBE] = 512};

typedef struct {
    ff_frustum frustum;
    uint32_t x, y;
} placed_map;

struct ff_shadow_light {
    const ff_shadows *settings;
    ff_shadow_fit fit;
    uint32_t side;                         // a power of two
    placed_map drawn[FF_MOST_SHADOW_MAPS]; // what the atlas holds; zero if nothing
};

// The texels of shaders/gl/lib/shadows.glsl's table.
struct ff_shadow_record {
    float to_light[3][4];
    float kind, count, bias, side;
    float depth_scale, depth_offset, unused[2];
    struct {
        float focal, centre[2], unused;
        float corner[4];
    } maps[FF_MOST_SHADOW_MAPS];
};

static uint32_t first_side(const struct ff_shadow_light *light) {
    if (light->settings->resolution == 0) {
        return DEFAULT_SIDES[light->fit.kind];
    }
    uint32_t side = LEAST_SIDE;
    while (side < light->settings->resolution) {
        side *= 2;
    }
    return side;
}

static bool fit_lights(ff_gl_shadows *shadows, const ff_shot *shot, const ff_shadow_scene *scene) {
    size_t count = 0;
    for (size_t at = 0; at < shot->stage->lights.count; at++) {
        count += ff_light_casts(&shot->stage->lights.items[at].light);
    }
    if (!ff_array_reserve(&shadows->lights, count) || !ff_array_reserve(&shadows->records, count)) {
        return false;
    }
    bool same = shadows->revision == shot->stage->revision &&
                shadows->solid_alpha == shot->effects->solid_alpha;
    shadows->revision = shot->stage->revision;
    shadows->solid_alpha = shot->effects->solid_alpha;
    size_t known = same ? FF_MIN(shadows->lights.count, count) : 0;
    memset(shadows->lights.items + known, 0, (count - known) * sizeof *shadows->lights.items);
    shadows->lights.count = 0;
    for (size_t at = 0; at < shot->stage->lights.count; at++) {
        const ff_light *source = &shot->stage->lights.items[at].light;
        if (ff_light_casts(source)) {
            struct ff_shadow_light *light = &shadows->lights.items[shadows->lights.count++];
            light->settings = &source->shadows;
            light->fit = ff_fit_shadow(source, scene);
            light->side = first_side(light);
        }
    }
    return true;
}

// Halves the largest maps, of all lights or only of those without a `resolution`, until they fit.
static uint64_t shrink(ff_gl_shadows *shadows, bool all, uint32_t least, uint64_t atlas_side) {
    for (;;) {
        uint64_t area = 0;
        uint32_t largest = least;
        for (size_t at = 0; at < shadows->lights.count; at++) {
            const struct ff_shadow_light *light = &shadows->lights.items[at];
            area += (uint64_t)light->fit.count * light->side * light->side;
            largest = all || !light->settings->resolution ? FF_MAX(largest, light->side) : largest;
        }
        if (area <= atlas_side * atlas_side || largest == least) {
            return area;
        }
        for (size_t at = 0; at < shadows->lights.count; at++) {
            struct ff_shadow_light *light = &shadows->lights.items[at];
            if (light->side == largest && (all || !light->settings->resolution)) {
                light->side /= 2;
            }
        }
    }
}

static void size_atlas(ff_gl_shadows *shadows, ff_gl *gl) {
    shrink(shadows, false, LEAST_DEFAULT_SIDE, USUAL_ATLAS_SIDE);
    uint64_t area = shrink(shadows, true, LEAST_SIDE, LARGEST_ATLAS_SIDE);
    ff_image shape = {.format = GL_DEPTH_COMPONENT32F, .width = LEAST_SIDE, .height = LEAST_SIDE};
    while ((uint64_t)shape.width * shape.height < area) {
        *(shape.width == shape.height ? &shape.width : &shape.height) *= 2;
    }
    // A larger one is kept while the stage is, as cascades come and go with the view.
    uint64_t held = (uint64_t)shadows->atlas.width * shadows->atlas.height;
    if (held < area || held > 4 * (uint64_t)shape.width * shape.height || held == 0) {
        ff_gl_delete_image(gl, &shadows->atlas);
        shadows->atlas = ff_gl_create_image(gl, shape);
        for (size_t at = 0; at < shadows->lights.count; at++) {
            memset(shadows->lights.items[at].drawn, 0, sizeof shadows->lights.items[at].drawn);
        }
    }
}

static uint32_t even_bits(uint64_t value) {
    uint32_t result = 0;
    for (int bit = 0; value; bit++, value >>= 2) {
        result |= (uint32_t)(value & 1) << bit;
    }
    return result;
}

static bool is_same(const placed_map *a, const placed_map *b) {
    return a->x == b->x && a->y == b->y && ff_frustum_equals(&a->frustum, &b->frustum);
}

// Squares of falling size, laid along a Z-order curve, leave no gaps.
static void draw_maps(ff_gl_shadows *shadows, ff_gl_casters *casters) {
    uint64_t filled = 0;
    for (uint32_t side = LARGEST_ATLAS_SIDE; side >= LEAST_SIDE; side /= 2) {
        for (size_t at = 0; at < shadows->lights.count; at++) {
            struct ff_shadow_light *light = &shadows->lights.items[at];
            for (uint32_t map = 0; light->side == side && map < light->fit.count; map++) {
                placed_map wanted = {ff_shadow_frustum(&light->fit, map, side), even_bits(filled),
                                     even_bits(filled >> 1)};
                if (!is_same(&wanted, &light->drawn[map])) {
                    ff_gl_draw_caster_map(casters, &wanted.frustum, shadows->solid_alpha,
                                          &shadows->atlas, wanted.x, wanted.y);
                    light->drawn[map] = wanted;
                }
                filled += (uint64_t)side * side;
            }
        }
    }
}

static struct ff_shadow_record record_of(const ff_shot *shot, const struct ff_shadow_light *light) {
    const ff_shadow_fit *fit = &light->fit;
    struct ff_shadow_record record = {
        .kind = (float)fit->kind,
        .count = (float)fit->count,
        .bias = (float)(light->settings->bias.given ? light->settings->bias.value : 0),
        .side = (float)light->side,
        .depth_offset = (float)fit->near};
    if (fit->count == 0) {
        return record;
    }
    if (fit->kind == FF_SHADOW_PARALLEL) {
        record.depth_scale = (float)(1 / (fit->far - fit->near));
        record.depth_offset = (float)(-fit->near / (fit->far - fit->near));
    }
    ff_affine to_light = FF_IDENTITY;
    ff_affine_invert(&fit->to_world, &to_light);
    to_light = ff_affine_multiply(&to_light, &shot->frustum.camera_to_world);
    ff_affine_store(&to_light, record.to_light);
    for (uint32_t map = 0; map < fit->count; map++) {
        const placed_map *placed = &light->drawn[map];
        record.maps[map].focal = (float)placed->frustum.fx;
        record.maps[map].centre[0] = (float)placed->frustum.cx;
        record.maps[map].centre[1] = (float)placed->frustum.cy;
        record.maps[map].corner[0] = (float)placed->x;
        record.maps[map].corner[1] = (float)placed->y;
    }
    return record;
}

void ff_gl_shadows_update(ff_gl_shadows *shadows, ff_gl_casters *casters, const ff_shot *shot,
                          const ff_box *receivers) {
    ff_gl *gl = casters->gl;
    ff_shadow_scene scene = {&shot->whole, casters->bounds, *receivers};
    if (!ff_gl_require(gl, fit_lights(shadows, shot, &scene))) {
        return;
    }
    size_atlas(shadows, gl);
    draw_maps(shadows, casters);
    for (size_t at = 0; at < shadows->lights.count; at++) {
        struct ff_shadow_light *light = &shadows->lights.items[at];
        // Other maps may take the places of those that are not in use.
        memset(light->drawn + light->fit.count, 0,
               (FF_MOST_SHADOW_MAPS - light->fit.count) * sizeof *light->drawn);
        shadows->records.items[at] = record_of(shot, light);
    }
    ff_gl_fill_table(gl, &shadows->table, GL_RGBA32F, shadows->records.items,
                     shadows->lights.count * sizeof *shadows->records.items);
}

void ff_gl_shadows_free(ff_gl_shadows *shadows, ff_gl *gl) {
    ff_gl_delete_image(gl, &shadows->atlas);
    ff_gl_delete_table(gl, &shadows->table);
    free(shadows->lights.items);
    free(shadows->records.items);
}
