#include "protocol/codec/video/yuv.h"

#include <stdlib.h>
#include <string.h>

enum { MACROBLOCK = 16, ALPHA = 3 };

uint32_t ff_yuv_side(uint32_t side) {
    return FF_MAX(side + side % 2, MACROBLOCK);
}

bool ff_yuv_create(ff_yuv *yuv, uint32_t width, uint32_t height, bool has_alpha, ff_error *error) {
    *yuv = (ff_yuv){ff_yuv_side(width), ff_yuv_side(height)};
    size_t pixels = (size_t)yuv->width * yuv->height;
    yuv->rows = malloc(2 * sizeof *yuv->rows * yuv->width + pixels * 3 / 2 + has_alpha * pixels);
    if (!yuv->rows) {
        return ff_fail_memory(error);
    }
    yuv->planes[0] = (uint8_t *)(yuv->rows + 2 * (size_t)yuv->width);
    yuv->planes[1] = yuv->planes[0] + pixels;
    yuv->planes[2] = yuv->planes[1] + pixels / 4;
    yuv->alpha = has_alpha ? yuv->planes[2] + pixels / 4 : NULL;
    return true;
}

void ff_yuv_free(ff_yuv *yuv) {
    free(yuv->rows);
    *yuv = (ff_yuv){0};
}

static uint32_t channel(uint32_t pixel, int index) {
    return pixel >> (8 * index) & UINT8_MAX;
}

static void load_row(const ff_plane *picture, uint32_t y, uint32_t *row, size_t width) {
    size_t size = sizeof *row * picture->width;
    memcpy(row, (const uint8_t *)picture->samples + size * FF_MIN(y, picture->height - 1), size);
    for (size_t x = picture->width; x < width; x++) {
        row[x] = row[x - 1];
    }
}

static bool is_opaque(const uint32_t *pixels, size_t count) {
    uint32_t common = UINT32_MAX;
    for (size_t at = 0; at < count; at++) {
        common &= pixels[at];
    }
    return channel(common, ALPHA) == UINT8_MAX;
}

static void lay_over_white(uint32_t *pixels, size_t count) {
    for (size_t at = 0; at < count; at++) {
        uint32_t ink = 0;
        for (int index = 0; index < ALPHA; index++) {
            uint16_t product = channel(~pixels[at], index) * channel(pixels[at], ALPHA) + 127;
            ink |= (uint32_t)(product / UINT8_MAX) << (8 * index);
        }
        pixels[at] = ~ink;
    }
}

// Four pixels share a colour, so those that do not show take that of the most opaque one.
static void color_clear_pixels(uint32_t *upper, uint32_t *lower, size_t width) {
    for (size_t x = 0; x < width; x += 2) {
        uint32_t *block[] = {upper + x, upper + x + 1, lower + x, lower + x + 1};
        uint32_t solid = FF_MAX(FF_MAX(*block[0], *block[1]), FF_MAX(*block[2], *block[3]));
        for (size_t at = 0; at < FF_COUNT(block); at++) {
            *block[at] = channel(*block[at], ALPHA) ? *block[at] : solid;
        }
    }
}

static void write_alpha(const uint32_t *restrict pixels, size_t count, uint8_t *restrict alpha) {
    for (size_t at = 0; at < count; at++) {
        alpha[at] = (uint8_t)channel(pixels[at], ALPHA);
    }
}

// The weights are in 256ths, so that the sums fit the 16 bits that vectors multiply quickest.
static void write_luma(const uint32_t *restrict pixels, size_t count, uint8_t *restrict luma) {
    enum { RED = 47, GREEN = 157, BLUE = 16, BLACK = (16 << 8) + 128 };
    for (size_t at = 0; at < count; at++) {
        uint16_t sum = RED * channel(pixels[at], 0) + GREEN * channel(pixels[at], 1) +
                       BLUE * channel(pixels[at], 2) + BLACK;
        luma[at] = (uint8_t)(sum >> 8);
    }
}

static void write_chroma(const uint32_t *restrict upper, const uint32_t *restrict lower,
                         size_t count, uint8_t *restrict u, uint8_t *restrict v) {
    enum { EVEN_BYTES = 0x00ff00ff };
    const float red_share = 0.2126F, blue_share = 0.0722F, swing = 112.0F / (4 * UINT8_MAX);
    for (size_t at = 0; at < count; at++) {
        uint32_t a = upper[2 * at], b = upper[2 * at + 1], c = lower[2 * at], d = lower[2 * at + 1];
        uint32_t outer = (a & EVEN_BYTES) + (b & EVEN_BYTES) + (c & EVEN_BYTES) + (d & EVEN_BYTES);
        int32_t green = (int32_t)(channel(a, 1) + channel(b, 1) + channel(c, 1) + channel(d, 1));
        float red = (float)((int32_t)(outer & UINT16_MAX) - green);
        float blue = (float)((int32_t)(outer >> 16) - green);
        u[at] = (uint8_t)(128.5F + swing * blue - swing * red_share / (1 - blue_share) * red);
        v[at] = (uint8_t)(128.5F + swing * red - swing * blue_share / (1 - red_share) * blue);
    }
}

void ff_yuv_fill(ff_yuv *yuv, const ff_plane *picture) {
    size_t width = yuv->width;
    uint32_t *upper = yuv->rows;
    uint32_t *lower = upper + width;
    for (uint32_t y = 0; y < yuv->height; y += 2) {
        load_row(picture, y, upper, width);
        load_row(picture, y + 1, lower, width);
        if (yuv->alpha) {
            write_alpha(upper, 2 * width, yuv->alpha + y * width);
            color_clear_pixels(upper, lower, width);
        } else if (!is_opaque(upper, 2 * width)) {
            lay_over_white(upper, 2 * width);
        }
        write_luma(upper, 2 * width, yuv->planes[0] + y * width);
        write_chroma(upper, lower, width / 2, yuv->planes[1] + y * width / 4,
                     yuv->planes[2] + y * width / 4);
    }
}
