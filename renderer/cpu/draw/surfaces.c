#include "renderer/cpu/draw/surfaces.h"

// Fragments with a test wait until they are so many. Until then they hide nothing.
enum { TESTED_AT_ONCE = 512 };
enum { LARGEST_TILE_BITS = 8, LEAST_TILE_BITS = 5, TILES_A_THREAD = 6 };

typedef struct {
    const ff_surface_query *query;
    const ff_bins *bins;
    const ff_surfaces *under, *target;
} surface_pass;

void ff_aim_raster(ff_tools *tools, const ff_surface_query *query, const ff_surfaces *target,
                   ff_area tile) {
    ff_raster *raster = &tools->raster;
    raster->visible = query->visible;
    raster->camera =
        ff_raster_camera_of(&query->visible->frustum, query->offset.x, query->offset.y);
    raster->target = *target;
    raster->tile = tile;
    raster->drawing = query->wire_width > 0 ? FF_DRAW_WIRES : FF_DRAW_FACES;
    raster->wire_width = query->wire_width;
    raster->list = NULL;
    raster->failed = false;
    tools->list.count = 0;
}

bool ff_keep_present(ff_tools *tools, const ff_surface_query *query) {
    static const ff_lighting unlit;
    ff_sample_pattern pattern = ff_pattern_of_one(query->offset, 1);
    ff_shading_request request = {query->visible, &unlit, &pattern,
                                  query->casting ? FF_SHADE_CASTING : FF_SHADE_PRESENCE,
                                  query->least_alpha};
    if (!ff_array_reserve(&tools->values, tools->list.count + FF_LANES) ||
        !ff_shade(tools->shader, &request, &tools->list, tools->values.items, 0)) {
        return false;
    }
    ff_fragments_keep(&tools->list, tools->values.items);
    return true;
}

static bool write_tested(ff_tools *tools, const ff_surface_query *query) {
    if (tools->list.count > 0 && !ff_keep_present(tools, query)) {
        return false;
    }
    ff_raster_write(&tools->raster.target, &tools->list);
    tools->list.count = 0;
    return !tools->raster.failed;
}

bool ff_draw_pieces(ff_tools *tools, const ff_surface_query *query, ff_piece_list pieces) {
    ff_raster *raster = &tools->raster;
    size_t at = 0;
    while (at < pieces.count &&
           ff_seen_of(query->visible, pieces.items[at])->batch->key.bucket == FF_BUCKET_SOLID) {
        at++;
    }
    ff_raster_draw_each(raster, pieces.items, at);
    ff_raster_flush(raster);
    raster->list = &tools->list;
    bool fine = true;
    for (; fine && at < pieces.count; at++) {
        ff_raster_draw(raster, pieces.items[at]);
        fine = tools->list.count < TESTED_AT_ONCE || write_tested(tools, query);
    }
    ff_raster_flush(raster);
    return fine && write_tested(tools, query);
}

bool ff_borrow_surfaces(ff_pool *pool, const ff_frustum *frustum, bool numbered,
                        ff_surfaces *surfaces) {
    ff_planes planes;
    bool lent = ff_borrow_planes(pool, (int32_t)frustum->width, (int32_t)frustum->height,
                                 numbered ? 2 : 1, &planes);
    *surfaces = (ff_surfaces){planes.channels[0], (int32_t *)planes.channels[1], planes.stride};
    return lent;
}

void ff_give_surfaces_back(ff_pool *pool, ff_surfaces *surfaces) {
    ff_pool_give_back(pool, surfaces->depths);
    *surfaces = (ff_surfaces){0};
}

static void copy_tile(const ff_surfaces *from, const ff_surfaces *to, ff_area area) {
    size_t size = whole_vectors((uint32_t)(area.right - area.left)) * sizeof(float);
    for (int32_t y = area.top; y < area.bottom; y++) {
        size_t at = (size_t)y * (size_t)to->stride + (size_t)area.left;
        memcpy(to->depths + at, from->depths + at, size);
        if (to->numbers) {
            memcpy(to->numbers + at, from->numbers + at, size);
        }
    }
}

static bool find_in_tile(void *context, size_t tile, ff_area area, ff_tools *tools) {
    const surface_pass *pass = context;
    ff_aim_raster(tools, pass->query, pass->target, area);
    if (pass->under) {
        copy_tile(pass->under, pass->target, area);
    } else {
        ff_raster_clear(&tools->raster);
    }
    return ff_draw_pieces(tools, pass->query, ff_bin_of(pass->bins, tile));
}

// A cluster is set up again for each tile that it reaches, so they are as large as sharing allows.
static ff_tiling choose_tiling(const ff_frustum *frustum, uint32_t threads) {
    int bits[2] = {LARGEST_TILE_BITS, LARGEST_TILE_BITS};
    for (;;) {
        ff_tiling tiling =
            ff_tiling_of((int32_t)frustum->width, (int32_t)frustum->height, bits[0], bits[1]);
        if (threads == 1 || (uint32_t)tiling.count >= TILES_A_THREAD * threads ||
            bits[0] == LEAST_TILE_BITS) {
            return tiling;
        }
        bits[bits[0] == bits[1]]--;
    }
}

bool ff_find_surfaces(ff_workshop *workshop, ff_bins *bins, const ff_surface_query *query,
                      const ff_surfaces *under, const ff_surfaces *target) {
    ff_tiling tiling = choose_tiling(&query->visible->frustum, ff_workshop_threads(workshop));
    return ff_bins_fill(bins, query->visible, &tiling, query->buckets) &&
           ff_run_tiles(workshop, &tiling, find_in_tile,
                        &(surface_pass){query, bins, under, target});
}

bool ff_draw_depth_map(ff_tools *tools, ff_cull_query view, float least_opacity,
                       const ff_surfaces *map, _Atomic uint64_t *triangles) {
    ff_surface_query query = {&tools->visible, FF_BUCKETS_ALL, .casting = true,
                              .least_alpha = least_opacity};
    ff_tiling tiling = choose_tiling(view.frustum, 1);
    view.casters = true;
    surface_pass pass = {&query, &tools->bins, NULL, map};
    bool fine = ff_find_visible(&tools->visible, &view) &&
                ff_bins_fill(&tools->bins, &tools->visible, &tiling, query.buckets);
    for (size_t tile = 0; fine && tile < (size_t)tiling.count; tile++) {
        fine = find_in_tile(&pass, tile, view.area.right ? view.area : ff_tile_area(&tiling, tile),
                            tools);
    }
    *triangles += tools->visible.triangles;
    return fine;
}

bool ff_list_surfaces(ff_tools *tools, const ff_surfaces *surfaces, ff_area area, bool *any) {
    ff_fragments *list = &tools->list;
    list->count = 0;
    if (!ff_fragments_reserve(list, FF_TILE_PIXELS)) {
        return false;
    }
    const ff_fragments to = *list;
    const ff_surfaces from = *surfaces;
    ints found = {0};
    size_t at = 0;
    for (int32_t y = area.top; y < area.bottom; y++) {
        const size_t row = (size_t)y * (size_t)from.stride;
        for (int32_t x = area.left; x < area.left + FF_TILE_WIDTH; x += FF_LANES, at += FF_LANES) {
            const ints numbers = x < area.right ? load_ints(from.numbers + row + x) : all_ints(0);
            found |= numbers;
            store_ints(to.numbers + at, numbers);
            if (x < area.right) {
                // The next tile's rows lie too far apart for the processor to foresee them.
                __builtin_prefetch(from.numbers + row + x + FF_TILE_WIDTH);
                __builtin_prefetch(from.depths + row + x + FF_TILE_WIDTH);
                store_ints(to.places + at, lane_numbers() + (y << FF_PLACE_BITS | x));
                store(to.depths + at, load(from.depths + row + x));
            }
        }
    }
    list->count = at;
    *any = bits_of(found != 0);
    return true;
}
