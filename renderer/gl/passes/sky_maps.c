#include "renderer/gl/passes/sky_maps.h"

enum {
    MAP_SIDE = 512,
    MAPS_ACROSS = 16,
    LEAST_PATCHES = 32,
    SOFTWARE_TRIANGLES = 40 << 20 // in all the maps; a heavier scene gets fewer of them
};
// A patch with more of the light than this, and narrower, casts a sharp shadow.
static const double SUN_SHARE = 0.05, SUN_RADIUS = 0.05;

// Mirrors Patch in shaders/gl/sky_occlusion.frag.glsl.
typedef struct {
    float to_map[3][4]; // from the camera to texels in the atlas, and to the stored depth
    float to_light[3], texel_size;
    float light[3], solid_angle;
    float corner[2], side, radius;
    float texel_depth, middle, unused[2];
} patch_record;

static patch_record record_of(const ff_affine *camera_to_world, float intensity,
                              const ff_sky_patch *patch, const ff_frustum *map, uint32_t x,
                              uint32_t y) {
    double range = map->far - map->near;
    ff_affine to_texels = {{{map->fx, 0, 0, map->cx + 0.5},
                            {0, map->fy, 0, map->cy + 0.5},
                            {0, 0, 1 / range, -map->near / range}}};
    ff_affine to_light = FF_IDENTITY;
    ff_affine_invert(&map->camera_to_world, &to_light);
    to_light = ff_affine_multiply(&to_light, camera_to_world);
    to_texels = ff_affine_multiply(&to_texels, &to_light);
    patch_record record = {.to_light = {(float)-to_light.rows[2][0], (float)-to_light.rows[2][1],
                                        (float)-to_light.rows[2][2]},
                           .texel_size = (float)(1 / map->fx),
                           .solid_angle = (float)patch->solid_angle,
                           .corner = {(float)x, (float)y},
                           .side = MAP_SIDE,
                           .radius = (float)patch->radius,
                           .texel_depth = (float)(1 / (map->fx * range)),
                           .middle = (float)(-map->near / range)};
    ff_affine_store(&to_texels, record.to_map);
    ff_vec3_store(ff_scale(patch->light, intensity), record.light);
    return record;
}

// A surface that stops a share of the light is in that share of the maps.
static float least_opacity(uint32_t patch) {
    static const double GOLDEN_STEP = 0.6180339887;
    return (float)fmod(0.5 + patch * GOLDEN_STEP, 1);
}

static uint32_t count_patches(const ff_gl_casters *casters) {
    uint32_t count = FF_MOST_SKY_PATCHES;
    while (casters->gl->software && count > LEAST_PATCHES &&
           count * casters->materials->plan->triangles > SOFTWARE_TRIANGLES) {
        count /= 2;
    }
    return count;
}

static uint32_t count_suns(const ff_gl_sky_maps *maps) {
    uint32_t suns = 0;
    while (suns < maps->count && maps->patches[suns].share > SUN_SHARE &&
           maps->patches[suns].radius < SUN_RADIUS) {
        suns++;
    }
    return suns;
}

static void describe_scenery(const ff_gl_sky_maps *maps, const ff_affine *to_camera,
                             ff_view_block *view) {
    const ff_scenery *scenery = &maps->scenery;
    ff_vec3 normal = ff_affine_direction(to_camera, scenery->floor_normal);
    ff_vec3_store(scenery->things, view->things);
    view->things[3] = (float)maps->patches[0].share;
    ff_vec3_store(scenery->floor, view->floor_color);
    ff_vec3_store(normal, view->floor_plane);
    view->floor_plane[3] = (float)-ff_dot(normal, ff_affine_point(to_camera, scenery->floor_point));
}

void ff_gl_sky_maps_update(ff_gl_sky_maps *maps, ff_gl_casters *casters,
                           const ff_projection *projection, ff_view_block *view) {
    ff_gl *gl = casters->gl;
    const ff_stage *stage = casters->stage;
    maps->count = count_patches(casters);
    if (!ff_gl_require(gl, ff_cut_sky(&stage->environment, maps->patches, maps->count))) {
        return;
    }
    if (!maps->atlas.texture) {
        maps->atlas = ff_gl_create_image(
            gl, (ff_image){.format = GL_DEPTH_COMPONENT16,
                           .width = MAPS_ACROSS * MAP_SIDE,
                           .height = FF_MOST_SKY_PATCHES / MAPS_ACROSS * MAP_SIDE});
    }
    bool same_stage = maps->revision == stage->revision;
    maps->revision = stage->revision;
    if (!same_stage) {
        maps->scenery = ff_find_scenery(stage, &casters->bounds);
    }
    maps->suns = count_suns(maps);
    describe_scenery(maps, &projection->to_camera, view);
    ff_affine to_world = FF_IDENTITY;
    ff_affine_invert(&stage->environment.from_world, &to_world);
    patch_record records[FF_MOST_SKY_PATCHES] = {0};
    for (uint32_t at = 0; at < maps->count; at++) {
        ff_vec3 direction =
            ff_affine_direction(&to_world, ff_scale(maps->patches[at].to_light, -1));
        ff_shadow_fit fit =
            ff_fit_parallel(direction, &casters->bounds.detail, &casters->bounds.all);
        ff_frustum frustum = ff_shadow_frustum(&fit, 0, MAP_SIDE);
        uint32_t x = at % MAPS_ACROSS * MAP_SIDE;
        uint32_t y = at / MAPS_ACROSS * MAP_SIDE;
        if (!same_stage || !ff_frustum_equals(&frustum, &maps->frusta[at])) {
            ff_gl_draw_caster_map(casters, &frustum, least_opacity(at), &maps->atlas, x, y);
            maps->frusta[at] = frustum;
        }
        records[at] = record_of(&projection->frustum.camera_to_world, stage->environment.intensity,
                                &maps->patches[at], &frustum, x, y);
    }
    ff_gl_fill_buffer(gl, &maps->block, records, sizeof records);
}

void ff_gl_sky_maps_free(ff_gl_sky_maps *maps, ff_gl *gl) {
    ff_gl_delete_image(gl, &maps->atlas);
    ff_gl_delete_buffer(gl, &maps->block);
}
