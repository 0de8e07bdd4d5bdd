// A traced film in place of a round's triangles. Points and lines are still rasterised, over it.
#pragma once

#include "renderer/cpu/draw/round.h"

// As ff_shade_solids and then ff_blend_layers, for a canvas that has unlit colour.
bool ff_lay_film(ff_tools *tools, const ff_round *round, const ff_finish *finish, ff_area area,
                 ff_piece_list translucent, ff_canvas *canvas);
