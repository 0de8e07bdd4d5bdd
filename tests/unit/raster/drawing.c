#include "tests/unit/raster/drawing.h"

#include <stdlib.h>

void draw(drawing *out, const ff_stage *stage, const ff_frustum *frustum, result_kind kind,
          const int tile_bits[2]) {
    const uint32_t stride = whole_vectors(frustum->width);
    const size_t pixels = (size_t)stride * frustum->height;
    *out = (drawing){.target = {calloc(pixels, sizeof(float)),
                                kind == DEPTHS_ALONE ? NULL : calloc(pixels, sizeof(int32_t)),
                                (int32_t)stride}};
    const ff_tiling tiling =
        ff_tiling_of((int32_t)frustum->width, (int32_t)frustum->height, tile_bits[0], tile_bits[1]);
    ff_bins bins = {0};
    ck_assert(ff_geometry_update(&out->geometry, stage));
    ck_assert(ff_find_visible(&out->visible, &(ff_cull_query){&out->geometry, frustum}));
    ck_assert(ff_bins_fill(&bins, &out->visible, &tiling, FF_BUCKETS_ALL));
    for (size_t tile = 0; tile < (size_t)tiling.count; tile++) {
        ff_raster raster = {.visible = &out->visible,
                            .camera = ff_raster_camera_of(frustum, 0, 0),
                            .target = out->target,
                            .tile = ff_tile_area(&tiling, tile),
                            .list = kind == EVERY_FRAGMENT ? &out->list : NULL};
        ff_raster_clear(&raster);
        const ff_piece_list pieces = ff_bin_of(&bins, tile);
        for (size_t at = 0; at < pieces.count; at++) {
            ff_raster_draw(&raster, pieces.items[at]);
        }
        ff_raster_flush(&raster);
        ff_assert_often(!raster.failed, "no memory for the fragments");
    }
    ff_bins_free(&bins);
}

void drawing_free(drawing *drawn) {
    ff_geometry_free(&drawn->geometry);
    ff_visible_free(&drawn->visible);
    ff_fragments_free(&drawn->list);
    free(drawn->target.depths);
    free(drawn->target.numbers);
}

uint32_t element_of(const drawing *drawn, int32_t number) {
    ints seen;
    ints elements;
    ff_identify(&drawn->visible, all_ints(number), &seen, &elements);
    return (uint32_t)elements[FF_LANES - 1];
}

ff_frustum frustum_of(uint32_t width, uint32_t height, bool orthographic) {
    const double focal = FF_MAX(width, height) / (orthographic ? 8.0 : 2.0);
    return (ff_frustum){width,
                        height,
                        orthographic,
                        .fx = focal,
                        .fy = focal * 1.25,
                        .cx = width * 0.4375,
                        .cy = height * 0.5625,
                        .near = 0.5,
                        .far = orthographic ? 64 : INFINITY,
                        .camera_to_world = FF_IDENTITY};
}

ff_vec3 point_at(const ff_frustum *frustum, double x, double y, double z) {
    const double scale = frustum->orthographic ? 1 : z;
    return FF_VEC3((x - frustum->cx) / frustum->fx * scale, (y - frustum->cy) / frustum->fy * scale,
                   z);
}
