// A node's `visualize`: first all fills, then all wires, then all normals.
#include "renderer/cpu/draw/round.h"

// NULL if the marking is not wanted.
static const float *color_of(const ff_visualize *visualize, ff_drawing drawing) {
    if (drawing == FF_DRAW_NORMALS) {
        return visualize->normals > 0 ? ff_normal_line_color(visualize) : NULL;
    }
    const ff_maybe_color *color =
        drawing == FF_DRAW_RAISED_WIRES ? &visualize->wireframe : &visualize->fill;
    return color->given ? color->value : NULL;
}

static bool draw(ff_tools *tools, const ff_round *round, ff_area area, ff_piece_list pieces,
                 uint32_t sample, ff_drawing drawing, ff_canvas *canvas) {
    ff_raster *raster = &tools->raster;
    ff_aim_raster(tools, &(ff_surface_query){round->visible, .offset = round->offsets[sample]},
                  &round->solids[sample], area);
    raster->list = &tools->list;
    raster->drawing = drawing;
    for (size_t at = 0; at < pieces.count; at++) {
        const ff_visualize *visualize =
            ff_seen_of(round->visible, pieces.items[at])->batch->key.visualize;
        const float *color = color_of(visualize, drawing);
        if (!color) {
            continue;
        }
        raster->wire_width = FF_MAX(visualize->width, 1);
        ff_raster_draw(raster, pieces.items[at]);
        ff_raster_flush(raster);
        // A piece has one colour, so the order of its own fragments makes no difference.
        for (; tools->list.count > 0; tools->list.count--) {
            ff_canvas_open(canvas);
            ff_canvas_blend_unlit(
                canvas, ff_canvas_index(area, sample, tools->list.places[tools->list.count - 1]),
                color);
        }
    }
    return !raster->failed;
}

bool ff_draw_markings(ff_tools *tools, const ff_round *round, ff_area area, ff_piece_list pieces,
                      ff_canvas *canvas) {
    static const ff_drawing DRAWINGS[] = {FF_DRAW_FACES, FF_DRAW_RAISED_WIRES, FF_DRAW_NORMALS};
    bool fine = true;
    for (uint32_t sample = 0; pieces.count > 0 && sample < round->samples; sample++) {
        for (size_t at = 0; fine && at < FF_COUNT(DRAWINGS); at++) {
            fine = draw(tools, round, area, pieces, sample, DRAWINGS[at], canvas);
        }
    }
    return fine;
}
