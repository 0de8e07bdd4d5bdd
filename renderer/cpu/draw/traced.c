#include "renderer/cpu/draw/traced.h"

#include <stdlib.h>

#include "renderer/trace/develop.h"

static bool is_stroke(const ff_visible *visible, uint32_t piece) {
    return piece && (ff_seen_of(visible, piece)->batch->features & FF_POINTS_OR_LINES);
}

static void copy_between_strokes(const ff_round *round, ff_area area, const ff_canvas *from,
                                 uint32_t sample, const ff_canvas *to) {
    const ff_surfaces *solids = &round->solids[sample];
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x++) {
            const size_t at = (size_t)((y - area.top) * FF_TILE_WIDTH + x - area.left);
            const uint32_t number = (uint32_t)solids->numbers[(ptrdiff_t)y * solids->stride + x];
            for (size_t channel = 0; !is_stroke(round->visible, number >> FF_NUMBER_BITS) &&
                                     channel < FF_COLOR_CHANNELS;
                 channel++) {
                to->values[channel * to->stride + (size_t)sample * FF_TILE_PIXELS + at] =
                    from->values[channel * from->stride + at];
            }
        }
    }
}

static bool blend_strokes(ff_tools *tools, const ff_round *round, ff_area area,
                          ff_piece_list pieces, ff_canvas *canvas) {
    uint32_t *strokes = malloc((pieces.count + 1) * sizeof *strokes);
    size_t count = 0;
    for (size_t at = 0; strokes && at < pieces.count; at++) {
        const ff_batch *batch = ff_seen_of(round->visible, pieces.items[at])->batch;
        if ((batch->features & (FF_POINTS_OR_LINES | FF_TRANSMISSION)) == FF_POINTS_OR_LINES) {
            strokes[count++] = pieces.items[at];
        }
    }
    bool blended = strokes && ff_blend_layers(tools, round, area, (ff_piece_list){strokes, count},
                                              FF_ALL_LAYERS, canvas, &(int32_t){0});
    free(strokes);
    return blended;
}

bool ff_lay_film(ff_tools *tools, const ff_round *round, const ff_finish *finish, ff_area area,
                 ff_piece_list translucent, ff_canvas *canvas) {
    const bool has_strokes = round->visible->features & FF_POINTS_OR_LINES;
    if (!has_strokes && round->samples == 1) {
        ff_develop(round->film, finish, area, canvas);
        return true;
    }
    canvas->blank = true;
    if ((has_strokes && !ff_shade_surfaces(tools, round, area, canvas)) ||
        !ff_array_reserve(&tools->values, (size_t)FF_COLOR_CHANNELS * FF_TILE_PIXELS)) {
        return false;
    }
    ff_canvas_open(canvas);
    const ff_canvas developed = {tools->values.items, FF_TILE_PIXELS};
    ff_develop(round->film, finish, area, &developed);
    for (uint32_t sample = 0; sample < round->samples; sample++) {
        copy_between_strokes(round, area, &developed, sample, canvas);
    }
    return blend_strokes(tools, round, area, translucent, canvas);
}
