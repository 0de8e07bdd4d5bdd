// Radiance HDR. We read it ourselves because stb_image 2.27 never returns from a file that is cut
// short, and takes only one of the row orders.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/xyz.h"
#include "protocol/codec/decode/decoder.h"
#include "protocol/codec/decode/orientation.h"

enum { LINE_SIZE = 128, RUN_FLAG = 128, EXPONENT_BIAS = 136, OLD_RUN_MARK = 1 };

typedef struct {
    uint32_t width, height; // as stored
    unsigned orientation;
    bool is_xyz;
    ff_bytes rest;
} radiance_file;

static const uint8_t *take(ff_bytes *rest, size_t size) {
    if (size > rest->size) {
        return NULL;
    }
    rest->data += size;
    rest->size -= size;
    return rest->data - size;
}

// Keeps as much of the next line as fits, without its ending.
static bool read_line(ff_bytes *rest, char line[LINE_SIZE]) {
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    if (!end) {
        return false;
    }
    size_t size = (size_t)(end - rest->data) + 1;
    snprintf(line, LINE_SIZE, "%.*s", (int)(size < LINE_SIZE ? size : LINE_SIZE), rest->data);
    line[strcspn(line, "\r\n")] = '\0';
    take(rest, size);
    return true;
}

static bool read_header(ff_bytes bytes, radiance_file *file, ff_error *error) {
    char line[LINE_SIZE];
    file->rest = bytes;
    while (read_line(&file->rest, line) && line[0] != '\0') {
        file->is_xyz |= strstr(line, "FORMAT=") == line && strstr(line, "xyze");
        if (strstr(line, "FORMAT=") == line && !strstr(line, "rgbe") && !file->is_xyz) {
            return ff_fail(error, FF_ERR_UNSUPPORTED, "its colours are neither RGBE nor XYZE");
        }
    }
    // In the order of TIFF's orientations.
    static const char *const orders[] = {"-Y+X", "-Y-X", "+Y-X", "+Y+X",
                                         "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    char axes[sizeof "-Y+X"] = {0};
    if (read_line(&file->rest, line) &&
        sscanf(line, "%2c %9u %2c %9u", axes, &file->height, axes + 2, &file->width) == 4) {
        for (unsigned at = 0; at < FF_COUNT(orders); at++) {
            file->orientation = strcmp(axes, orders[at]) == 0 ? at + 1 : file->orientation;
        }
    }
    return file->orientation ||
           ff_fail(error, FF_ERR_BAD_ASSET, "its header has no size like \"-Y 512 +X 1024\"");
}

static bool measure(ff_bytes bytes, ff_raster *raster, ff_error *error) {
    radiance_file file = {0};
    bool done = read_header(bytes, &file, error);
    bool transposed = ff_orientation_transposes(file.orientation);
    raster->width = transposed ? file.height : file.width;
    raster->height = transposed ? file.width : file.height;
    raster->depth = FF_DEPTH_FLOAT;
    return done;
}

// `row` is all the reds, then the greens, the blues and the exponents.
static bool read_packed_row(ff_bytes *rest, size_t width, uint8_t *row) {
    for (size_t filled = 0; filled < 4 * width;) {
        const uint8_t *code = take(rest, 1);
        bool run = code && *code > RUN_FLAG;
        size_t count = !code ? 0 : run ? *code - RUN_FLAG : *code;
        const uint8_t *values = take(rest, run ? 1 : count);
        if (count == 0 || !values || count > 4 * width - filled) {
            return false;
        }
        if (run) {
            memset(row + filled, *values, count);
        } else {
            memcpy(row + filled, values, count);
        }
        filled += count;
    }
    return true;
}

// Whole pixels, where (1, 1, 1, n) repeats the one before.
static bool read_plain_row(ff_bytes *rest, size_t width, uint8_t *row) {
    unsigned shift = 0;
    for (size_t x = 0; x < width;) {
        const uint8_t *pixel = take(rest, 4);
        if (!pixel) {
            return false;
        }
        bool run = x > 0 && pixel[0] == OLD_RUN_MARK && pixel[1] == OLD_RUN_MARK &&
                   pixel[2] == OLD_RUN_MARK;
        size_t count = run ? (size_t)pixel[3] << shift : 1;
        shift = run ? shift + 8 : 0;
        if (count > width - x || shift > 24) {
            return false;
        }
        for (size_t channel = 0; channel < 4; channel++) {
            uint8_t *to = row + channel * width + x;
            memset(to, run ? to[-1] : pixel[channel], count);
        }
        x += count;
    }
    return true;
}

static bool read_row(ff_bytes *rest, size_t width, uint8_t *row) {
    const uint8_t mark[4] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    if (rest->size >= sizeof mark && memcmp(rest->data, mark, sizeof mark) == 0) {
        take(rest, sizeof mark);
        return read_packed_row(rest, width, row);
    }
    return read_plain_row(rest, width, row);
}

static bool decode(ff_bytes bytes, const ff_raster *raster, ff_error *error) {
    radiance_file file = {0};
    if (!read_header(bytes, &file, error)) {
        return false;
    }
    size_t width = file.width;
    uint8_t *row = calloc(width, 4);
    if (!row) {
        return ff_fail_memory(error);
    }
    float scales[UINT8_MAX + 1] = {0};
    for (int exponent = 1; exponent <= UINT8_MAX; exponent++) {
        scales[exponent] = ldexpf(1, exponent - EXPONENT_BIAS);
    }
    uint32_t y = 0;
    for (; y < file.height && read_row(&file.rest, width, row); y++) {
        for (size_t x = 0; x < width; x++) {
            float *to = (float *)raster->pixels +
                        4 * ff_upright_place(file.orientation, x, y, width, file.height);
            ff_vec3 color = ff_scale(FF_VEC3(row[x], row[width + x], row[2 * width + x]),
                                     scales[row[3 * width + x]]);
            ff_vec3_store(file.is_xyz ? ff_xyz_to_rgb(color) : color, to);
            to[3] = 1;
        }
    }
    free(row);
    return y == file.height ||
           ff_fail(error, FF_ERR_BAD_ASSET, "it is damaged or cut short at row %u", y);
}

const ff_decoder ff_decoder_radiance = {measure, decode};
