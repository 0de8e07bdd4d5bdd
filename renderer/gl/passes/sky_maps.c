#include "renderer/gl/passes/sky_maps.h"

enum { MAPS_ACROSS = 16 }; // as in the shader

void ff_gl_sky_maps_update(ff_gl_sky_maps *maps, ff_gl_casters *casters, const ff_sky *sky) {
    if (!maps->atlas.texture) {
        maps->atlas = ff_gl_create_image(
            casters->gl, (ff_image){.format = GL_DEPTH_COMPONENT16,
                                    .width = MAPS_ACROSS * FF_SKY_MAP_SIDE,
                                    .height = FF_MOST_SKY_PATCHES / MAPS_ACROSS * FF_SKY_MAP_SIDE});
    }
    ff_changes changes = ff_changes_since(&casters->prepared->changes, &maps->changes_seen);
    uint32_t held = ff_changes_any(&changes) ? 0 : maps->count;
    for (uint32_t at = 0; at < sky->count; at++) {
        if (at >= held || !ff_frustum_equals(&sky->frusta[at], &maps->frusta[at])) {
            ff_gl_map map = {sky->frusta[at], at % MAPS_ACROSS * FF_SKY_MAP_SIDE,
                             at / MAPS_ACROSS * FF_SKY_MAP_SIDE};
            ff_gl_request_map(casters, &map, NULL, ff_sky_least_opacity(at), &maps->atlas);
            maps->frusta[at] = map.frustum;
        }
    }
    maps->count = sky->count;
    maps->suns = sky->suns;
    ff_gl_fill_buffer(casters->gl, &maps->block, sky->records, sizeof sky->records);
}

void ff_gl_sky_maps_free(ff_gl_sky_maps *maps, ff_gl *gl) {
    ff_gl_delete_image(gl, &maps->atlas);
    ff_gl_delete_buffer(gl, &maps->block);
}
