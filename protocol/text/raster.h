// Draws placed glyphs into one texture.
#pragma once

#include "protocol/pack.h"
#include "protocol/text/layout.h"

// Whether a colour font has no outline for a character that shows, as with SVG and COLRv1 glyphs.
bool ff_glyph_is_undrawable(const ff_font *font, const ff_placed_glyph *placed);

// What the texture covers, in ems from the layout box's top-left corner with y up: the box, all ink
// and a margin.
ff_box ff_text_extent(const ff_font *font, const ff_text_layout *layout);

// White or in the glyphs' colours, with the coverage in alpha and all its mip levels, in `arena`.
bool ff_text_rasterise(const ff_font *font, const ff_text_layout *layout, int most_density,
                       ff_arena *arena, ff_texture *texture, const ff_box *extent, ff_error *error);
