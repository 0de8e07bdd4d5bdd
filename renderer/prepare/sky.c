#include "renderer/prepare/sky.h"

#include "renderer/prepare/narrow.h"
#include "renderer/prepare/projection.h"
#include "renderer/prepare/scenery.h"
#include "renderer/prepare/shadow_fit.h"

enum { LEAST_PATCHES = 32 };
// A patch with more of the light than this, and narrower, casts a sharp shadow.
static const double SUN_SHARE = 0.05, SUN_RADIUS = 0.05;

static ff_patch_record record_of(const ff_sky_patch *patch, const ff_frustum *map,
                                 const ff_frustum *camera, float intensity) {
    double range = map->far - map->near;
    ff_affine to_texels = {{{map->fx, 0, 0, map->cx + 0.5},
                            {0, map->fy, 0, map->cy + 0.5},
                            {0, 0, 1 / range, -map->near / range}}};
    ff_affine to_light = ff_rigid_inverse(&map->camera_to_world);
    to_light = ff_affine_multiply(&to_light, &camera->camera_to_world);
    to_texels = ff_affine_multiply(&to_texels, &to_light);
    const double *along = to_light.rows[2];
    ff_patch_record record = {.to_light = ff_float3_of(FF_VEC3(-along[0], -along[1], -along[2])),
                              .texel_size = (float)(1 / map->fx),
                              .light = ff_float3_of(ff_scale(patch->light, intensity)),
                              .solid_angle = (float)patch->solid_angle,
                              .side = FF_SKY_MAP_SIDE,
                              .radius = (float)patch->radius,
                              .texel_depth = (float)(1 / (map->fx * range)),
                              .middle = (float)(-map->near / range)};
    ff_store_rows(&to_texels, record.to_map);
    return record;
}

float ff_sky_least_opacity(uint32_t patch) {
    static const double GOLDEN_STEP = 0.6180339887;
    return (float)fmod(0.5 + patch * GOLDEN_STEP, 1);
}

static void describe_scenery(const ff_prepared *prepared, const ff_frustum *camera,
                             ff_view_record *view) {
    ff_scenery scenery = ff_find_scenery(prepared->stage, &prepared->casters);
    ff_affine to_camera = ff_rigid_inverse(&camera->camera_to_world);
    ff_vec3 normal = ff_affine_direction(&to_camera, scenery.floor_normal);
    view->things = ff_float3_of(scenery.things);
    view->floor_color = ff_float3_of(scenery.floor);
    view->floor_plane =
        ff_float4_of(normal, -ff_dot(normal, ff_affine_point(&to_camera, scenery.floor_point)));
}

bool ff_sky_prepare(ff_sky *sky, const ff_prepared *prepared, const ff_frustum *camera,
                    uint64_t most_triangles, ff_view_record *view) {
    const ff_stage_environment *environment = &prepared->stage->environment;
    sky->count = FF_MOST_SKY_PATCHES;
    while (sky->count > LEAST_PATCHES &&
           sky->count * prepared->batches.triangles > most_triangles) {
        sky->count /= 2;
    }
    ff_sky_patch patches[FF_MOST_SKY_PATCHES];
    if (!ff_cut_sky(environment, patches, sky->count)) {
        return false;
    }
    sky->suns = 0;
    while (sky->suns < sky->count && patches[sky->suns].share > SUN_SHARE &&
           patches[sky->suns].radius < SUN_RADIUS) {
        sky->suns++;
    }
    view->sun_share = (float)patches[0].share;
    describe_scenery(prepared, camera, view);
    ff_affine to_world = ff_rigid_inverse(&environment->from_world);
    for (uint32_t at = 0; at < sky->count; at++) {
        ff_vec3 direction = ff_affine_direction(&to_world, ff_scale(patches[at].to_light, -1));
        ff_shadow_fit fit = ff_fit_parallel(direction, &prepared->casters.detail,
                                            &prepared->casters.all, FF_SKY_MAP_SIDE);
        sky->frusta[at] = ff_shadow_frustum(&fit, 0);
        sky->records[at] =
            record_of(&patches[at], &sky->frusta[at], camera, environment->intensity);
    }
    return true;
}
