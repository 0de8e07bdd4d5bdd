#include "renderer/simd/raster.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/simd/gbuffer.h"
#include "renderer/simd/triangles.h"

bool ff_raster_can_draw(const ff_plan *plan) {
    for (size_t at = 0; at < plan->batches.count; at++) {
        const ff_batch *batch = &plan->batches.items[at];
        if (batch->key.mesh->clusters.count == 0 || batch->key.bucket > FF_BUCKET_CUT ||
            !ff_gbuffer_can_fill(plan, batch)) {
            return false;
        }
    }
    return plan->triangles < INT32_MAX;
}

static bool start(ff_raster *raster, const ff_raster_query *query) {
    ff_draw_list_clear(&raster->list);
    raster->triangles = 0;
    ff_cull_query ranked = {.stage = query->stage,
                            .plan = query->plan,
                            .projection = query->projection,
                            .level = FF_CULL_RANKED,
                            .numbered = true};
    if (!ff_cull(&raster->culler, &ranked, &raster->list) ||
        !ff_depth_map_start(&raster->map, query->projection)) {
        return false;
    }
    if (query->numbered) {
        if (!ff_array_reserve(&raster->numbers, raster->map.depths.count)) {
            return false;
        }
        memset(raster->numbers.items, 0, raster->map.depths.count * sizeof(uint32_t));
    }
    return true;
}

bool ff_raster_draw(ff_raster *raster, const ff_raster_query *query) {
    if (!start(raster, query)) {
        return false;
    }
#ifdef FF_LANES
    for (size_t rank = 0; rank < raster->culler.pieces.count; rank++) {
        ff_ranked_cluster piece = ff_culler_ranked(&raster->culler, rank);
        raster->triangles += ff_draw_triangles(raster, query, &piece);
    }
#endif
    return true;
}

bool ff_raster_is_empty(const ff_raster *raster) {
    const ff_depth_map *map = &raster->map;
    for (size_t y = 0; raster->triangles && y < map->projection.frustum.height; y++) {
        const float *row = map->depths.items + y * map->stride;
        bool shows = false;
        for (size_t x = 0; x < map->projection.frustum.width; x++) {
            shows |= row[x] != map->projection.nothing;
        }
        if (shows) {
            return false;
        }
    }
    return true;
}

void ff_raster_identify(const ff_raster *raster, bool elements, uint32_t *pixels,
                        size_t row_pixels) {
    const ff_draw_list *list = &raster->list;
    const ff_frustum *frustum = &raster->map.projection.frustum;
    uint32_t found = 0;
    for (size_t y = 0; y < frustum->height; y++, pixels += row_pixels) {
        const uint32_t *row = raster->numbers.items + y * raster->map.stride;
        for (size_t x = 0; x < frustum->width; x++) {
            if (row[x] == 0 || (x > 0 && row[x] == row[x - 1])) {
                pixels[x] = row[x] ? pixels[x - 1] : 0;
                continue;
            }
            found = ff_draw_list_find(list, row[x] - 1, found);
            const ff_instance_record *instance = &list->instances.items[found];
            pixels[x] = elements ? instance->first_element + (row[x] - 1 - instance->first_number)
                                 : instance->item;
        }
    }
}

void ff_raster_free(ff_raster *raster) {
    ff_culler_free(&raster->culler);
    ff_draw_list_free(&raster->list);
    ff_depth_map_free(&raster->map);
    free(raster->numbers.items);
    *raster = (ff_raster){0};
}
