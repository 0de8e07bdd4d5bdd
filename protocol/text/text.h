// Sets text as a model. Any thread; opens no file.
#pragma once

#include "protocol/pack.h"

// DejaVu Sans. The bytes are static.
ff_bytes ff_text_default_font(void);

// Whether the bytes begin as a TrueType, OpenType or WOFF font does.
bool ff_font_sniff(ff_bytes file);
// FF_ERR_BAD_ASSET unless text can be set in this font.
bool ff_font_check(ff_bytes font, ff_error *error);

// Densities, in texels an em. The others are multiples of the coarsest.
enum { FF_COARSEST_TEXT = 8, FF_FINEST_TEXT = 512 };

// Makes a model of one node and one mesh: a quad that faces +Z, centred on the origin, whose
// `bounds` are the layout box at an em height of 1; the quad reaches a little past them, so that no
// ink is cut off. Its material is unlit, white and blended, and
// its FF_MAP_COLOR is white or in the glyphs' colours, with the coverage in alpha. Text with no
// extent has no mesh. `text` is UTF-8 and may hold several lines. Everything in `pack` lives in
// `arena`. Only the texture depends on the density, which is lower than the most for long text.
bool ff_text_set(ff_bytes font, const char *text, int most_density, ff_arena *arena, ff_pack *pack,
                 ff_error *error);
