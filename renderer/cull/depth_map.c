#include "renderer/cull/depth_map.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/cull/lanes.h"

enum { LANES = 8 };

bool ff_depth_map_suits(const ff_frustum *frustum) {
    return !frustum->orthographic && ff_has_lanes();
}

bool ff_depth_map_start(ff_depth_map *map, const ff_projection *projection) {
    uint32_t width = projection->frustum.width;
    map->projection = *projection;
    map->stride = (width + 2 * LANES - 1) / LANES * LANES;
    map->depths.count = (size_t)map->stride * projection->frustum.height;
    if (!ff_array_reserve(&map->depths, map->depths.count)) {
        return false;
    }
    // Nothing passes in the padding, so a row's last vector needs no mask.
    float *depths = map->depths.items;
    for (uint32_t x = 0; x < map->stride; x++) {
        depths[x] = x < width ? projection->nothing : INFINITY;
    }
    for (size_t at = map->stride; at < map->depths.count; at += map->stride) {
        memcpy(depths + at, depths, map->stride * sizeof *depths);
    }
    return true;
}

void ff_depth_map_free(ff_depth_map *map) {
    free(map->depths.items);
    *map = (ff_depth_map){0};
}
