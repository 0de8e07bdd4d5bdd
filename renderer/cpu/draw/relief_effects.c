#include "renderer/cpu/draw/relief_effects.h"

#include "renderer/cpu/shade/shaders.h"

typedef struct {
    const ff_lighting *lighting;
    uint32_t features;
    const ff_sky_depths *sky;
    ff_openness noisy, *result;
    ff_planes creases;
} openness_pass;

typedef struct {
    const ff_lighting *lighting;
    const ff_planes *relief, *ink;
    float share;
    bool goes_on;
} ink_pass;

static bool add_ground(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    const openness_pass *pass = context;
    ff_add_ground_relief(pass->lighting, area, &pass->noisy.relief);
    return true;
}

static bool find_noisy(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    const openness_pass *pass = context;
    if (pass->features & FF_SKY_OCCLUSION) {
        ff_find_sky_occlusion(pass->lighting, pass->sky, area, &pass->noisy);
    }
    if (pass->features & FF_CREASES) {
        ff_find_creases(pass->lighting, area, &pass->noisy.relief, &pass->creases);
    }
    return true;
}

static bool denoise(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    const openness_pass *pass = context;
    const ff_planes *relief = &pass->noisy.relief;
    if (pass->features & FF_SKY_OCCLUSION) {
        ff_denoise(pass->lighting, area, relief, &pass->noisy.occlusion, &pass->result->occlusion);
        ff_denoise(pass->lighting, area, relief, &pass->noisy.hidden, &pass->result->hidden);
    }
    if (pass->features & FF_CREASES) {
        ff_denoise(pass->lighting, area, relief, &pass->creases, &pass->result->occlusion);
    }
    return true;
}

bool ff_find_openness(ff_workshop *workshop, const ff_lighting *lighting, uint32_t features,
                      const ff_sky_depths *sky, ff_openness *openness) {
    ff_pool *pool = &workshop->pool;
    const int32_t width = openness->relief.width;
    const int32_t height = openness->relief.height;
    const ff_tiling tiling = ff_canvas_tiling(width, height);
    const bool from_sky = features & FF_SKY_OCCLUSION;
    openness_pass pass = {lighting, features, sky, {openness->relief}, openness};
    bool fine =
        ff_borrow_planes(pool, width, height, from_sky ? 4 : 1, &openness->occlusion) &&
        (!(features & FF_CREASES) || ff_borrow_planes(pool, width, height, 1, &pass.creases)) &&
        (!from_sky || (ff_borrow_planes(pool, width, height, 4, &openness->hidden) &&
                       ff_borrow_planes(pool, width, height, 4, &pass.noisy.occlusion) &&
                       ff_borrow_planes(pool, width, height, 4, &pass.noisy.hidden))) &&
        (!from_sky || !(features & FF_GROUND) ||
         ff_run_tiles(workshop, &tiling, add_ground, &pass)) &&
        ff_run_tiles(workshop, &tiling, find_noisy, &pass) &&
        ff_run_tiles(workshop, &tiling, denoise, &pass);
    ff_give_planes_back(pool, &pass.creases);
    ff_give_planes_back(pool, &pass.noisy.occlusion);
    ff_give_planes_back(pool, &pass.noisy.hidden);
    return fine;
}

static bool add_ink(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    const ink_pass *pass = context;
    ff_find_ink(pass->lighting, area, pass->relief, pass->share, pass->goes_on, pass->ink);
    return true;
}

bool ff_add_ink(ff_workshop *workshop, const ff_lighting *lighting, const ff_planes *relief,
                float share, bool goes_on, const ff_planes *ink) {
    const ff_tiling tiling = ff_row_tiling(relief->width, relief->height);
    return ff_run_tiles(workshop, &tiling, add_ink,
                        &(ink_pass){lighting, relief, ink, share, goes_on});
}
