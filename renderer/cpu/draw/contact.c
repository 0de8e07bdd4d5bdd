#include "renderer/cpu/draw/contact.h"

#include <stdlib.h>

#include "renderer/cpu/draw/blur.h"
#include "renderer/cpu/post/filters.h"

enum { SIDE = FF_CONTACT_SIDE };

typedef struct {
    const ff_geometry *geometry;
    const ff_ground_fit *fit;
    const ff_lighting *lighting;
    ff_planes depths, heights, contact; // the first two from below and from above
    _Atomic uint64_t triangles;
} contact_pass;

static bool find_heights(void *context, size_t above, ff_tools *tools) {
    contact_pass *pass = context;
    const ff_frustum *frustum = above ? &pass->fit->above : &pass->fit->below;
    const int channel = (int)above;
    if (!ff_draw_depth_map(
            tools, (ff_cull_query){pass->geometry, frustum}, FF_CONTACT_LEAST_OPACITY,
            &(ff_surfaces){pass->depths.channels[channel], NULL, pass->depths.stride},
            &pass->triangles)) {
        return false;
    }
    const float nothing = ff_raster_camera_of(frustum, 0, 0).nothing;
    for (int32_t y = 0; y < SIDE; y++) {
        for (int32_t x = 0; x < SIDE; x += FF_LANES) {
            const floats stored =
                load(ff_plane_at(&pass->depths, channel, x, above ? SIDE - 1 - y : y));
            const floats texels =
                ((above ? stored : -stored) + (float)pass->fit->lift) * (float)frustum->fx;
            store(ff_plane_at(&pass->heights, channel, x, y),
                  only(stored != nothing, most(texels, all(0))));
        }
    }
    return true;
}

static bool find_contact(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    const contact_pass *pass = context;
    ff_find_contact(pass->lighting, area, &pass->heights, &pass->contact);
    return true;
}

bool ff_contact_map_update(ff_contact_map *map, ff_workshop *workshop, const ff_geometry *geometry,
                           const ff_ground_fit *fit, uint64_t *triangles, ff_lighting *lighting) {
    if (!map->values) {
        map->values = malloc(sizeof(float) * SIDE * SIDE);
    }
    lighting->contact = (ff_planes){{map->values}, SIDE, SIDE, SIDE};
    ff_changes changes = ff_changes_since(&geometry->prepared.changes, &map->changes_seen);
    if (map->drawn && !ff_changes_any(&changes) &&
        ff_affine_equals(&fit->to_contact, &map->to_contact)) {
        return true;
    }
    contact_pass pass = {geometry, fit, lighting, .contact = lighting->contact};
    ff_tiling tiling = ff_canvas_tiling(SIDE, SIDE);
    map->to_contact = fit->to_contact;
    map->drawn = map->values && ff_borrow_planes(&workshop->pool, SIDE, SIDE, 2, &pass.depths) &&
                 ff_borrow_planes(&workshop->pool, SIDE, SIDE, 2, &pass.heights) &&
                 ff_run_each(workshop, 2, find_heights, &pass) &&
                 ff_run_tiles(workshop, &tiling, find_contact, &pass) &&
                 ff_blur_planes(workshop, &pass.contact, (ff_area){0, 0, SIDE, SIDE},
                                FF_CONTACT_BLUR_PASSES);
    *triangles += pass.triangles;
    return map->drawn;
}
