// The holes of a cut-out, as base_color in shaders/lib/material.glsl finds them.
#include "renderer/simd/triangles.h"

#ifdef FF_LANES

KERNEL floats lane_at(const ff_facet *facet, int vector, int lane, floats x, float y) {
    return x * facet->across[vector][lane] +
           (y * facet->down[vector][lane] + facet->base[vector][lane]);
}

AVX2 floats ff_cut_out_covers(ff_pen *pen, int32_t x, int32_t y) {
    const ff_core_material *material = pen->cut_out;
    const ff_facet *facet = &pen->facet;
    if (!pen->faceted) {
        const ff_mesh *mesh = pen->seen->mesh;
        ff_facet_origin origin = ff_facet_origin_at(&pen->map->projection.frustum,
                                                    (uint32_t)pen->left, (uint32_t)pen->top);
        ff_facet_set_up(&(ff_facet_source){mesh, pen->instance, material->sampling},
                        mesh->indices + 3 * pen->triangle, &origin, &pen->facet);
        pen->faceted = true;
    }
    floats across = (floats){0, 1, 2, 3, 4, 5, 6, 7} + (float)(x - pen->left);
    float down = (float)(y - pen->top);
    floats scale = 1 / lane_at(facet, FF_SLOPE_LANES, FF_WEIGHT, across, down);
    floats alpha = pen->seen->mesh->colors
                       ? lane_at(facet, FF_TINT_LANES, FF_ALPHA, across, down) * (scale * 1.000001F)
                       : all(pen->instance->color[3]);
    const ff_texture *texture = material->source->maps[FF_MAP_COLOR].texture;
    if (texture) {
        const floats slopes = facet->base[FF_SLOPE_LANES];
        ff_coordinates uv;
#pragma GCC unroll 2
        for (int axis = 0; axis < 2; axis++) {
            uv.at[axis] = lane_at(facet, FF_SHAPE_LANES, FF_U + axis, across, down) * scale;
            uv.across[axis] =
                (slopes[FF_U_DX + 2 * axis] - uv.at[axis] * slopes[FF_WEIGHT_DX]) * scale;
            uv.down[axis] =
                (slopes[FF_U_DY + 2 * axis] - uv.at[axis] * slopes[FF_WEIGHT_DY]) * scale;
        }
        ff_footprint footprint;
        find_footprint(&material->filters[FF_MAP_COLOR], &uv, &footprint);
        alpha *= filter_alpha(texture, &footprint);
    }
    return at_least(alpha, all(material->source->surface.alpha_cutoff));
}

#endif
