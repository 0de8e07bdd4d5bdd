#include "renderer/cpu/draw/sky_maps.h"

#include <stdlib.h>

#include "renderer/prepare/projection.h"

enum { MAP_TEXELS = FF_SKY_MAP_SIDE * FF_SKY_MAP_SIDE };

typedef struct {
    ff_sky_maps *maps;
    const ff_geometry *geometry;
    const ff_sky *sky;
    _Atomic uint64_t triangles;
} sky_pass;

static bool draw_map(void *context, size_t index, ff_tools *tools) {
    sky_pass *pass = context;
    const ff_frustum *frustum = &pass->sky->frusta[index];
    ff_frustum *drawn = &pass->maps->drawn[index];
    if (ff_frustum_equals(frustum, drawn)) {
        return true;
    }
    const int32_t stride = ff_stride_for(FF_SKY_MAP_SIDE);
    if (!ff_array_reserve(&tools->canvas, (size_t)stride * FF_SKY_MAP_SIDE) ||
        !ff_draw_depth_map(tools, (ff_cull_query){pass->geometry, frustum},
                           ff_sky_least_opacity((uint32_t)index),
                           &(ff_surfaces){tools->canvas.items, NULL, stride}, &pass->triangles)) {
        return false;
    }
    const ff_raster_camera camera = ff_raster_camera_of(frustum, 0, 0);
    const float scale = (float)((FF_SKY_NOTHING - 1) / (frustum->far - frustum->near));
    uint16_t *to = pass->maps->depths + index * MAP_TEXELS;
    for (size_t at = 0; at < MAP_TEXELS; at += FF_LANES) {
        const floats stored = load(tools->canvas.items + at / FF_SKY_MAP_SIDE * (size_t)stride +
                                   at % FF_SKY_MAP_SIDE);
        const ints depth = rounded(between((-stored - camera.near) * scale, 0, FF_SKY_NOTHING - 1));
        store_shorts(to + at, depth | ((stored == camera.nothing) & (int32_t)FF_SKY_NOTHING));
    }
    *drawn = *frustum;
    return true;
}

bool ff_sky_maps_update(ff_sky_maps *maps, ff_workshop *workshop, const ff_geometry *geometry,
                        const ff_sky *sky, uint64_t *triangles, ff_sky_depths *depths) {
    if (!maps->depths) {
        maps->depths = malloc((size_t)FF_MOST_SKY_PATCHES * MAP_TEXELS * sizeof *maps->depths);
    }
    ff_changes changes = ff_changes_since(&geometry->prepared.changes, &maps->changes_seen);
    if (ff_changes_any(&changes)) {
        memset(maps->drawn, 0, sizeof maps->drawn);
    }
    *depths = (ff_sky_depths){maps->depths, sky->records, FF_SKY_MAP_SIDE, (int32_t)sky->suns,
                              (int32_t)sky->count};
    sky_pass pass = {maps, geometry, sky, 0};
    bool drawn = maps->depths && ff_run_each(workshop, sky->count, draw_map, &pass);
    *triangles += pass.triangles;
    return drawn;
}
