#include "renderer/prepare/shadows.h"

#include <stdlib.h>

#include "renderer/prepare/lights.h"
#include "renderer/prepare/narrow.h"
#include "renderer/prepare/projection.h"

enum {
    LEAST_DEFAULT_SIDE = 64,
    USUAL_ATLAS_SIDE = 4096 // maps whose size is ours to choose shrink to fit this
};
static const uint32_t DEFAULT_SIDES[FF_SHADOW_KINDS] = {
    [FF_SHADOW_PARALLEL] = 2048, [FF_SHADOW_CONE] = 1024, [FF_SHADOW_CUBE] = 512};

// The longest sides of the maps that have no `resolution`, and of those that have.
typedef struct {
    uint32_t usual, asked;
} side_limits;

static ff_shadow_fit fit_within(const ff_light *light, const ff_shadow_scene *scene,
                                side_limits limits) {
    uint32_t asked = FF_LEAST_SHADOW_SIDE;
    while (asked < FF_MIN(light->shadows.resolution, limits.asked)) {
        asked *= 2;
    }
    uint32_t sides[FF_SHADOW_KINDS];
    for (int kind = 0; kind < FF_SHADOW_KINDS; kind++) {
        sides[kind] = light->shadows.resolution ? asked : FF_MIN(DEFAULT_SIDES[kind], limits.usual);
    }
    return ff_fit_shadow(light, scene, sides);
}

// Returns the texels of all maps.
static uint64_t fit_all(ff_shadow_set *set, const ff_stage *stage, const ff_shadow_scene *scene,
                        side_limits limits) {
    uint64_t area = 0;
    set->fits.count = 0;
    for (size_t at = 0; at < stage->lights.count; at++) {
        const ff_light *light = &stage->lights.items[at].light;
        if (ff_light_casts(light)) {
            ff_shadow_fit *fit = &set->fits.items[set->fits.count++];
            *fit = fit_within(light, scene, limits);
            area += (uint64_t)fit->count * fit->side * fit->side;
        }
    }
    return area;
}

static ff_shadow_record record_of(const ff_shadow_fit *fit, const ff_shadows *settings,
                                  const ff_shadow_scene *scene) {
    const ff_box *detail = &scene->casters.detail;
    ff_shadow_record record = {
        .kind = fit->kind,
        .count = (int)fit->count,
        .bias = (float)(settings->bias.given ? settings->bias.value : 0),
        .side = (float)fit->side,
        .longest_gap = fit->count ? (float)ff_length(ff_subtract(detail->max, detail->min)) : 0,
        .near = (float)fit->near};
    ff_affine to_light = ff_rigid_inverse(&fit->to_world);
    to_light = ff_affine_multiply(&to_light, &scene->view->camera_to_world);
    ff_store_rows(&to_light, record.to_light);
    for (uint32_t map = 0; map < fit->count; map++) {
        const ff_shadow_window *window = &fit->windows[map];
        record.maps[map] = ff_float4_of(
            FF_VEC3(window->focal, window->centre[0], window->centre[1]), window->reach);
    }
    return record;
}

bool ff_shadows_prepare(ff_shadow_set *set, const ff_stage *stage, const ff_shadow_scene *scene) {
    if (!ff_array_reserve(&set->fits, stage->lights.count) ||
        !ff_array_reserve(&set->records, stage->lights.count)) {
        return false;
    }
    side_limits limits = {DEFAULT_SIDES[FF_SHADOW_PARALLEL], FF_SHADOW_ATLAS_SIDE};
    for (;;) {
        uint64_t area = fit_all(set, stage, scene, limits);
        if (area > (uint64_t)USUAL_ATLAS_SIDE * USUAL_ATLAS_SIDE &&
            limits.usual > LEAST_DEFAULT_SIDE) {
            limits.usual /= 2;
        } else if (area > (uint64_t)FF_SHADOW_ATLAS_SIDE * FF_SHADOW_ATLAS_SIDE &&
                   limits.asked > FF_LEAST_SHADOW_SIDE) {
            limits.asked /= 2;
            limits.usual = FF_MIN(limits.usual, limits.asked);
        } else {
            break;
        }
    }
    set->records.count = 0;
    for (size_t at = 0; at < stage->lights.count; at++) {
        const ff_light *light = &stage->lights.items[at].light;
        if (ff_light_casts(light)) {
            size_t index = set->records.count++;
            set->records.items[index] = record_of(&set->fits.items[index], &light->shadows, scene);
        }
    }
    return true;
}

void ff_shadow_set_free(ff_shadow_set *set) {
    free(set->fits.items);
    free(set->records.items);
}
