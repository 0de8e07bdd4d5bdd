// A font, open in FreeType for its outlines and in HarfBuzz for its layout. One thread.
#pragma once

#include <ft2build.h>
#include FT_FREETYPE_H
#include <hb.h>

#include "protocol/base/buffer.h"

// Both work in the font's own units, `face->units_per_EM` to the em.
typedef struct {
    FT_Library library;
    FT_Face face;
    hb_font_t *shaper;
} ff_font;

// Borrows `file`. Close the font whether or not this succeeds.
bool ff_font_open(ff_bytes file, ff_font *font, ff_error *error);
void ff_font_close(ff_font *font);
