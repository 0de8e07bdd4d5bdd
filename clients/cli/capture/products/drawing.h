// Plain drawing on RGBA bytes, for the contact sheet. What lies outside the drawing is cut off.
#pragma once

#include "protocol/view.h"

typedef struct {
    uint8_t *pixels;
    int32_t width, height;
} ff_drawing;

typedef struct {
    uint8_t at[3];
} ff_ink;

// A bright colour that is far from those of the numbers near it.
ff_ink ff_ink_of(uint32_t number);

// `opacity` is from 0 to 255.
void ff_drawing_blend(const ff_drawing *drawing, int32_t x, int32_t y, ff_ink ink, int opacity);
void ff_drawing_fill(const ff_drawing *drawing, ff_rect area, ff_ink ink);
void ff_drawing_outline(const ff_drawing *drawing, ff_rect area, ff_ink ink);
// Lays a picture with straight alpha over `area`, each pixel the mean of those that it covers.
void ff_drawing_paste(const ff_drawing *drawing, ff_rect area, const ff_drawing *picture);
// Black digits on a patch of the ink, from its top left. Anything else in the text is a gap.
void ff_drawing_write(const ff_drawing *drawing, int32_t x, int32_t y, const char *digits,
                      ff_ink ink);
