#include "clients/cli/capture/products/drawing.h"

#include <string.h>

enum { DIGIT_WIDTH = 3, DIGIT_HEIGHT = 5, DOT = 2, ADVANCE = (DIGIT_WIDTH + 1) * DOT };

// An octal digit is a row of dots.
static const uint16_t glyphs[] = {075557, 026227, 071747, 071717, 055711,
                                  074717, 074757, 071111, 075757, 075717};

ff_ink ff_ink_of(uint32_t number) {
    static const double golden_turn = 0.6180339887498949;
    static const double middle = 160, swing = 95;
    ff_ink ink;
    for (int channel = 0; channel < 3; channel++) {
        double angle = 2 * M_PI * (number * golden_turn - channel / 3.0);
        ink.at[channel] = (uint8_t)lround(middle + swing * cos(angle));
    }
    return ink;
}

static uint8_t *pixel_at(const ff_drawing *drawing, int64_t x, int64_t y) {
    return drawing->pixels + 4 * (y * drawing->width + x);
}

void ff_drawing_blend(const ff_drawing *drawing, int32_t x, int32_t y, ff_ink ink, int opacity) {
    if (!ff_rect_contains((ff_rect){0, 0, drawing->width, drawing->height}, x, y)) {
        return;
    }
    uint8_t *pixel = pixel_at(drawing, x, y);
    for (int channel = 0; channel < 3; channel++) {
        pixel[channel] += (ink.at[channel] - pixel[channel]) * opacity / UINT8_MAX;
    }
    pixel[3] = UINT8_MAX;
}

void ff_drawing_fill(const ff_drawing *drawing, ff_rect area, ff_ink ink) {
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        for (int32_t x = area.x; x < area.x + area.width; x++) {
            ff_drawing_blend(drawing, x, y, ink, UINT8_MAX);
        }
    }
}

void ff_drawing_outline(const ff_drawing *drawing, ff_rect area, ff_ink ink) {
    ff_drawing_fill(drawing, (ff_rect){area.x, area.y, area.width, 1}, ink);
    ff_drawing_fill(drawing, (ff_rect){area.x, area.y + area.height - 1, area.width, 1}, ink);
    ff_drawing_fill(drawing, (ff_rect){area.x, area.y, 1, area.height}, ink);
    ff_drawing_fill(drawing, (ff_rect){area.x + area.width - 1, area.y, 1, area.height}, ink);
}

static void paste_pixel(const ff_drawing *drawing, int32_t x, int32_t y, const ff_drawing *picture,
                        ff_rect from) {
    uint64_t sums[4] = {0};
    for (int32_t row = from.y; row < from.y + from.height; row++) {
        for (int32_t column = from.x; column < from.x + from.width; column++) {
            const uint8_t *pixel = pixel_at(picture, column, row);
            for (int channel = 0; channel < 4; channel++) {
                sums[channel] += (uint64_t)pixel[3] * (channel < 3 ? pixel[channel] : 1);
            }
        }
    }
    if (sums[3]) {
        ff_ink mean = {{(uint8_t)(sums[0] / sums[3]), (uint8_t)(sums[1] / sums[3]),
                        (uint8_t)(sums[2] / sums[3])}};
        ff_drawing_blend(drawing, x, y, mean,
                         (int)(sums[3] / ((uint64_t)from.width * from.height)));
    }
}

static int32_t rescale(int64_t place, int64_t to, int64_t from) {
    return (int32_t)(place * to / from);
}

void ff_drawing_paste(const ff_drawing *drawing, ff_rect area, const ff_drawing *picture) {
    for (int32_t y = 0; y < area.height; y++) {
        for (int32_t x = 0; x < area.width; x++) {
            ff_rect from = {rescale(x, picture->width, area.width),
                            rescale(y, picture->height, area.height)};
            from.width = FF_MAX(rescale(x + 1, picture->width, area.width) - from.x, 1);
            from.height = FF_MAX(rescale(y + 1, picture->height, area.height) - from.y, 1);
            paste_pixel(drawing, area.x + x, area.y + y, picture, from);
        }
    }
}

void ff_drawing_write(const ff_drawing *drawing, int32_t x, int32_t y, const char *digits,
                      ff_ink ink) {
    ff_drawing_fill(
        drawing, (ff_rect){x, y, (int32_t)strlen(digits) * ADVANCE + DOT, (DIGIT_HEIGHT + 2) * DOT},
        ink);
    for (; *digits; digits++, x += ADVANCE) {
        unsigned glyph = *digits >= '0' && *digits <= '9' ? glyphs[*digits - '0'] : 0;
        for (int dot = DIGIT_WIDTH * DIGIT_HEIGHT - 1; glyph; dot--, glyph >>= 1) {
            ff_rect area = {x + (dot % DIGIT_WIDTH + 1) * DOT, y + (dot / DIGIT_WIDTH + 1) * DOT,
                            DOT, DOT};
            ff_drawing_fill(drawing, area, glyph & 1 ? (ff_ink){0} : ink);
        }
    }
}
