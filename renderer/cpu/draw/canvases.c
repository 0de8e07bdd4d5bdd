// A tile goes through all its steps at once, while it is in the cache. Only glass, which shows
// other tiles, makes them wait for each other: once for each layer.
#include "renderer/cpu/draw/canvases.h"

#include "protocol/pack.h"
#include "renderer/cpu/draw/overview.h"
#include "renderer/cpu/draw/splat_layers.h"
#include "renderer/cpu/draw/traced.h"

typedef struct {
    ff_canvas canvas; // if it is kept between steps
    int32_t layers;
    bool bright;
} tile_state;

typedef struct {
    ff_round round;
    const ff_round_bins *bins;
    const ff_finish *finish;
    ff_canvas shape; // without `values`
    tile_state *tiles;
    int32_t layer;
    ff_texture backdrop;
    uint32_t level; // of that, which is being made
} round_pass;

static size_t floats_in(const ff_canvas *shape) {
    return shape->stride * (shape->unlit ? FF_COLOR_CHANNELS : FF_UNLIT_CHANNEL);
}

static bool finish_canvas(const round_pass *pass, size_t tile, ff_area area, ff_tools *tools,
                          ff_canvas *canvas) {
    if (!ff_draw_markings(tools, &pass->round, area, ff_bin_of(&pass->bins->marked, tile),
                          canvas)) {
        return false;
    }
    pass->tiles[tile].bright = ff_add_canvas(pass->finish, canvas, area);
    return true;
}

static bool blend_layers(const round_pass *pass, size_t tile, ff_area area, ff_tools *tools,
                         int32_t layer, ff_canvas *canvas) {
    ff_piece_list pieces =
        pass->round.wire_color ? (ff_piece_list){0} : ff_bin_of(&pass->bins->translucent, tile);
    return ff_blend_layers(tools, &pass->round, area, pieces, layer, canvas,
                           &pass->tiles[tile].layers) &&
           (!pass->round.splats ||
            ff_blend_splats_before(tools, &pass->round, pass->finish, area, pieces, layer, canvas));
}

// Splats may lie between any two layers.
static bool blend_all_layers(const round_pass *pass, size_t tile, ff_area area, ff_tools *tools,
                             ff_canvas *canvas) {
    if (!pass->round.splats) {
        return blend_layers(pass, tile, area, tools, FF_ALL_LAYERS, canvas);
    }
    bool fine = blend_layers(pass, tile, area, tools, FF_NO_LAYER, canvas);
    for (int32_t layer = pass->tiles[tile].layers; fine && layer-- > 0;) {
        fine = blend_layers(pass, tile, area, tools, layer, canvas);
    }
    return fine;
}

static bool lay_film(const round_pass *pass, size_t tile, ff_area area, ff_tools *tools,
                     ff_canvas *canvas) {
    const ff_round *round = &pass->round;
    ff_piece_list pieces = ff_bin_of(&pass->bins->translucent, tile);
    return ff_lay_film(tools, round, pass->finish, area, pieces, canvas) &&
           (!round->splats ||
            ff_blend_splats_around_film(tools, round, pass->finish, area, pieces, canvas));
}

static bool draw_at_once(void *context, size_t tile, ff_area area, ff_tools *tools) {
    const round_pass *pass = context;
    ff_canvas canvas = pass->shape;
    if (!ff_array_reserve(&tools->canvas, floats_in(&canvas) + FF_LANES)) {
        return false;
    }
    canvas.values = aligned_for_lanes(tools->canvas.items);
    bool drawn = pass->round.film ? lay_film(pass, tile, area, tools, &canvas)
                                  : ff_shade_solids(tools, &pass->round, area, &canvas) &&
                                        blend_all_layers(pass, tile, area, tools, &canvas);
    return drawn && finish_canvas(pass, tile, area, tools, &canvas);
}

static bool start_kept(void *context, size_t tile, ff_area area, ff_tools *tools) {
    const round_pass *pass = context;
    ff_canvas *canvas = &pass->tiles[tile].canvas;
    return ff_shade_solids(tools, &pass->round, area, canvas) &&
           blend_layers(pass, tile, area, tools, FF_NO_LAYER, canvas);
}

static bool blend_kept(void *context, size_t tile, ff_area area, ff_tools *tools) {
    const round_pass *pass = context;
    return pass->tiles[tile].layers <= pass->layer ||
           blend_layers(pass, tile, area, tools, pass->layer, &pass->tiles[tile].canvas);
}

static bool finish_kept(void *context, size_t tile, ff_area area, ff_tools *tools) {
    const round_pass *pass = context;
    return finish_canvas(pass, tile, area, tools, &pass->tiles[tile].canvas);
}

static bool write_backdrop(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tools;
    const round_pass *pass = context;
    const tile_state *state = &pass->tiles[tile];
    // After the first time, only the tiles that had the layer before have changed.
    if (pass->level == 0 || state->layers > pass->layer + 1) {
        ff_write_backdrop(
            pass->finish, &state->canvas, area,
            &(ff_destination){(void *)pass->backdrop.levels[0], pass->backdrop.width});
    }
    return true;
}

static int32_t side_at(uint32_t side, uint32_t level) {
    return (int32_t)FF_MAX(side >> level, 1);
}

static bool halve_backdrop(void *context, size_t tile, ff_area area, ff_tools *tools) {
    (void)tile;
    (void)tools;
    const round_pass *pass = context;
    const ff_texture *backdrop = &pass->backdrop;
    const uint32_t level = pass->level;
    const ff_texture finer = {backdrop->format, (uint32_t)side_at(backdrop->width, level - 1),
                              (uint32_t)side_at(backdrop->height, level - 1), 1,
                              .levels = {backdrop->levels[level - 1]}};
    ff_sampler sampler;
    ff_sampler_start(&sampler, &finer, &FF_CLAMPED_SAMPLING);
    ff_halve_backdrop(&sampler, side_at(backdrop->width, level), side_at(backdrop->height, level),
                      area, (void *)backdrop->levels[level]);
    return true;
}

static bool take_backdrop(ff_workshop *workshop, const ff_tiling *tiling, round_pass *pass) {
    bool fine = ff_run_tiles(workshop, tiling, write_backdrop, pass);
    for (pass->level = 1; fine && pass->level < pass->backdrop.level_count; pass->level++) {
        ff_tiling rows = ff_row_tiling(side_at(pass->backdrop.width, pass->level),
                                       side_at(pass->backdrop.height, pass->level));
        fine = ff_run_tiles(workshop, &rows, halve_backdrop, pass);
    }
    return fine;
}

static bool borrow_backdrop(ff_pool *pool, const ff_tiling *tiling, ff_texture *backdrop) {
    *backdrop = (ff_texture){FF_TEXELS_RGBA16F, (uint32_t)tiling->width, (uint32_t)tiling->height};
    size_t starts[FF_MAX_LEVELS + 1] = {0};
    for (uint32_t level = 0; FF_MAX(backdrop->width, backdrop->height) >> level;
         backdrop->level_count = ++level) {
        starts[level + 1] = starts[level] + ff_texel_size(backdrop->format) *
                                                (size_t)side_at(backdrop->width, level) *
                                                (size_t)side_at(backdrop->height, level);
    }
    char *texels = ff_pool_borrow(pool, starts[backdrop->level_count]);
    for (uint32_t level = 0; texels && level < backdrop->level_count; level++) {
        backdrop->levels[level] = texels + starts[level];
    }
    return texels != NULL;
}

static bool draw_with_glass(ff_workshop *workshop, const ff_tiling *tiling, round_pass pass) {
    const size_t each = floats_in(&pass.shape);
    float *values = ff_pool_borrow(&workshop->pool, (size_t)tiling->count * each * sizeof *values);
    if (!values || !borrow_backdrop(&workshop->pool, tiling, &pass.backdrop)) {
        return false;
    }
    ff_lighting lighting = *pass.round.lighting;
    ff_sampler_start(&lighting.backdrop, &pass.backdrop, &FF_CLAMPED_SAMPLING);
    pass.round.lighting = &lighting;
    for (size_t tile = 0; tile < (size_t)tiling->count; tile++) {
        pass.tiles[tile].canvas = pass.shape;
        pass.tiles[tile].canvas.values = values + tile * each;
    }
    bool fine = ff_run_tiles(workshop, tiling, start_kept, &pass);
    for (size_t tile = 0; tile < (size_t)tiling->count; tile++) {
        pass.layer = FF_MAX(pass.layer, pass.tiles[tile].layers);
    }
    while (fine && pass.layer-- > 0) {
        fine = take_backdrop(workshop, tiling, &pass) &&
               ff_use_overview(pass.round.overview, pass.layer, &pass.backdrop,
                               &pass.round.visible->frustum, &lighting.far_backdrop) &&
               ff_run_tiles(workshop, tiling, blend_kept, &pass);
    }
    fine = fine && ff_run_tiles(workshop, tiling, finish_kept, &pass);
    ff_pool_give_back(&workshop->pool, values);
    ff_pool_give_back(&workshop->pool, pass.backdrop.levels[0]);
    return fine;
}

static ff_area around_bright(const ff_tiling *tiling, const tile_state *tiles) {
    ff_area around = {tiling->width, tiling->height, 0, 0};
    for (size_t tile = 0; tile < (size_t)tiling->count; tile++) {
        ff_area own = tiles[tile].bright ? ff_tile_area(tiling, tile) : around;
        around = (ff_area){FF_MIN(around.left, own.left), FF_MIN(around.top, own.top),
                           FF_MAX(around.right, own.right), FF_MAX(around.bottom, own.bottom)};
    }
    return around;
}

bool ff_draw_round(ff_workshop *workshop, ff_round_bins *bins, const ff_round *round,
                   const ff_finish *finish, ff_area *bright) {
    enum { STAGGER = 80 }; // floats between channels, so that they do not compete for the cache
    const ff_visible *visible = round->visible;
    const ff_tiling tiling =
        ff_canvas_tiling((int32_t)visible->frustum.width, (int32_t)visible->frustum.height);
    const size_t size = (size_t)tiling.count * sizeof(tile_state);
    round_pass pass = {
        *round,
        bins,
        finish,
        {.stride = (size_t)round->samples * FF_TILE_PIXELS + STAGGER,
         .samples = round->samples,
         .unlit = ff_has_unlit_color(visible, round->wire_color || round->film || round->splats)},
        ff_pool_borrow(&workshop->pool, size)};
    if (!pass.tiles ||
        !ff_bins_fill(&bins->translucent, visible, &tiling, FF_BUCKETS_TRANSLUCENT) ||
        !ff_bins_fill(&bins->marked, visible, &tiling, 0)) {
        return false;
    }
    memset(pass.tiles, 0, size);
    bool drawn = (visible->features & FF_TRANSMISSION) && !round->film
                     ? draw_with_glass(workshop, &tiling, pass)
                     : ff_run_tiles(workshop, &tiling, draw_at_once, &pass);
    *bright = around_bright(&tiling, pass.tiles);
    ff_pool_give_back(&workshop->pool, pass.tiles);
    return drawn;
}
