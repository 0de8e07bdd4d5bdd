// Lays Gaussian splats over a canvas, between its surfaces. Each is false if there is no memory.
#pragma once

#include "renderer/cpu/draw/round.h"

// Those between a layer of translucent surfaces and the next nearer. With FF_NO_LAYER, those
// between the solid surfaces and the farthest layer. Where there is no nearer one, all before it.
bool ff_blend_splats_before(ff_tools *tools, const ff_round *round, const ff_finish *finish,
                            ff_area area, ff_piece_list translucent, int32_t layer,
                            ff_canvas *canvas);

// A traced film has no layers: splats lie over its nearest surfaces, or under all of it.
bool ff_blend_splats_around_film(ff_tools *tools, const ff_round *round, const ff_finish *finish,
                                 ff_area area, ff_piece_list translucent, ff_canvas *canvas);
