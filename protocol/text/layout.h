// Turns text into placed glyphs: lines, directions, scripts, ligatures and kerning.
#pragma once

#include "protocol/text/font.h"

// In font units, x to the right and y up, from the layout box's top-left corner.
typedef struct {
    uint32_t glyph;
    uint32_t character; // the first that it stands for
    int64_t x, y;
} ff_placed_glyph;

typedef struct {
    FF_ARRAY(ff_placed_glyph) glyphs;
    int64_t width, height;
} ff_text_layout;

// Lines start at the left, or at the right if they read that way. Release `layout->glyphs.items`
// with free, whatever the result.
bool ff_text_lay_out(const ff_font *font, const char *text, ff_text_layout *layout,
                     ff_error *error);
