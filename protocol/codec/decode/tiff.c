// The first image of a TIFF file. Grey, RGB and CMYK samples of whole bytes are read as they are;
// libtiff turns the rest, such as palettes and YCbCr, into 8-bit RGBA.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

#include "protocol/base/half.h"
#include "protocol/base/maths.h"
#include "protocol/codec/decode/decoder.h"
#include "protocol/codec/decode/orientation.h"

typedef struct {
    ff_bytes bytes;
    uint64_t position;
    char cause[FF_DETAIL_SIZE / 2];
    TIFF *tiff;
    uint32_t width, height; // as stored
    uint16_t bits, samples, kind, photometric, planar, orientation;
    uint16_t colors; // samples before the alpha; 0 if libtiff converts them
    uint16_t alpha;  // the kind of the sample after those
} tiff_file;

static tmsize_t read_bytes(thandle_t handle, void *to, tmsize_t size) {
    tiff_file *file = handle;
    size_t start = FF_MIN(file->position, file->bytes.size);
    size_t count = FF_MIN((size_t)size, file->bytes.size - start);
    memcpy(to, file->bytes.data + start, count);
    file->position += count;
    return (tmsize_t)count;
}

static toff_t seek(thandle_t handle, toff_t offset, int from) {
    tiff_file *file = handle;
    file->position = offset + (from == SEEK_CUR   ? file->position
                               : from == SEEK_END ? file->bytes.size
                                                  : 0);
    return file->position;
}

static toff_t size_of(thandle_t handle) {
    return ((tiff_file *)handle)->bytes.size;
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

// Warnings have no `cause`.
__attribute__((format(printf, 4, 0))) static int
keep_cause(TIFF *tiff, void *cause, const char *module, const char *format, va_list arguments) {
    (void)tiff;
    (void)module;
    if (cause && !*(char *)cause) {
        vsnprintf(cause, sizeof((tiff_file *)0)->cause, format, arguments);
    }
    return 1;
}

static bool close_tiff(tiff_file *file, bool done, ff_error *error) {
    if (file->tiff) {
        TIFFClose(file->tiff);
    }
    return done || ff_fail(error, FF_ERR_BAD_ASSET, "%s",
                           *file->cause ? file->cause : "it is damaged or cut short");
}

static uint16_t color_count(const tiff_file *file) {
    bool is_float = file->kind == SAMPLEFORMAT_IEEEFP;
    bool whole = file->bits == 16 || file->bits == 32 || file->bits == (is_float ? 64 : 8);
    uint16_t count = file->photometric <= PHOTOMETRIC_MINISBLACK               ? 1
                     : file->photometric == PHOTOMETRIC_RGB                    ? 3
                     : file->photometric == PHOTOMETRIC_SEPARATED && !is_float ? 4
                                                                               : 0;
    return whole && count <= file->samples ? count : 0;
}

static bool open_tiff(tiff_file *file) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (options) {
        TIFFOpenOptionsSetErrorHandlerExtR(options, keep_cause, file->cause);
        TIFFOpenOptionsSetWarningHandlerExtR(options, keep_cause, NULL);
        file->tiff = TIFFClientOpenExt("", "rm", file, read_bytes, read_bytes, seek, close_nothing,
                                       size_of, NULL, NULL, options);
    }
    TIFFOpenOptionsFree(options);
    TIFF *tiff = file->tiff;
    if (!tiff) {
        return false;
    }
    uint16_t extra_count = 0;
    const uint16_t *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &file->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &file->height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &file->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &file->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &file->kind);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &file->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &file->orientation);
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &file->photometric)) {
        file->photometric = file->samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
    }
    file->colors = color_count(file);
    file->alpha = extra_count ? extras[0] : EXTRASAMPLE_UNSPECIFIED;
    *file->cause = '\0';
    return true;
}

static bool measure(ff_bytes bytes, ff_raster *raster, ff_error *error) {
    tiff_file file = {bytes};
    bool done = open_tiff(&file);
    bool transposed = ff_orientation_transposes(file.orientation);
    *raster =
        (ff_raster){transposed ? file.height : file.width, transposed ? file.width : file.height,
                    !file.colors || file.bits == 8     ? FF_DEPTH_8
                    : file.kind == SAMPLEFORMAT_IEEEFP ? FF_DEPTH_FLOAT
                                                       : FF_DEPTH_16,
                    .inks = file.colors == 4,
                    .premultiplied = !file.colors || file.alpha == EXTRASAMPLE_ASSOCALPHA};
    uint32_t size = 0;
    const void *profile = NULL;
    if (done && TIFFGetField(file.tiff, TIFFTAG_ICCPROFILE, &size, &profile)) {
        ff_buffer_append(&raster->profile, profile, size);
    }
    return close_tiff(&file, done, error);
}

// From 0 to 1 for an integer, of which a signed one has 0 in the middle.
static float read_sample(const tiff_file *file, const uint8_t *bytes) {
    union {
        uint32_t word;
        float single;
        double wide;
    } sample = {0};
    memcpy(&sample, bytes, file->bits / 8);
    if (file->kind == SAMPLEFORMAT_IEEEFP) {
        return file->bits == 16   ? ff_half_to_float((uint16_t)sample.word)
               : file->bits == 32 ? sample.single
                                  : (float)sample.wide;
    }
    sample.word ^= (uint32_t)(file->kind == SAMPLEFORMAT_INT) << (file->bits - 1);
    return (float)sample.word / (float)(UINT32_MAX >> (32 - file->bits));
}

static void store(const ff_raster *raster, size_t at, float value) {
    if (raster->depth == FF_DEPTH_FLOAT) {
        ((float *)raster->pixels)[at] = value;
    } else if (raster->depth == FF_DEPTH_16) {
        ((uint16_t *)raster->pixels)[at] = (uint16_t)lrintf(value * UINT16_MAX);
    } else {
        ((uint8_t *)raster->pixels)[at] = (uint8_t)lrintf(value * UINT8_MAX);
    }
}

// The first sample of a pixel also makes it opaque, and a grey one fills three channels.
static void place_sample(const tiff_file *file, const ff_raster *raster, size_t pixel,
                         size_t sample, float value) {
    bool inverted = raster->inks || (file->photometric == PHOTOMETRIC_MINISWHITE && sample == 0);
    for (size_t channel = 1; sample == 0 && channel < 4; channel++) {
        store(raster, 4 * pixel + channel, channel == 3 ? 1 : inverted ? 1 - value : value);
    }
    store(raster, 4 * pixel + (sample < file->colors ? sample : 3), inverted ? 1 - value : value);
}

// A tile or a strip, of all samples or of one.
typedef struct {
    uint32_t x, y, width, height;
    uint16_t first_sample, samples;
    uint8_t *bytes;
} block;

static size_t wanted_samples(const tiff_file *file) {
    return FF_MIN(file->samples, file->colors == 1 ? 2 : 4);
}

static void place_block(const tiff_file *file, const block *from, const ff_raster *raster) {
    size_t size = file->bits / 8;
    for (size_t y = 0; y < FF_MIN(from->height, file->height - from->y); y++) {
        for (size_t x = 0; x < FF_MIN(from->width, file->width - from->x); x++) {
            size_t pixel = ff_upright_place(file->orientation, from->x + x, from->y + y,
                                            file->width, file->height);
            const uint8_t *bytes = from->bytes + (y * from->width + x) * from->samples * size;
            for (size_t at = 0; at < FF_MIN(from->samples, wanted_samples(file)); at++) {
                place_sample(file, raster, pixel, from->first_sample + at,
                             read_sample(file, bytes + at * size));
            }
        }
    }
}

// A small image must not ask for a vast tile, or for thousands of samples a pixel.
static bool has_sane_blocks(tiff_file *file) {
    enum { FREE_BYTES = 1 << 24, MOST_BYTES_A_PIXEL = 64 };
    uint64_t size =
        TIFFIsTiled(file->tiff) ? TIFFTileSize64(file->tiff) : TIFFStripSize64(file->tiff);
    bool sane =
        size > 0 && size <= FREE_BYTES + (uint64_t)MOST_BYTES_A_PIXEL * file->width * file->height;
    if (!sane) {
        snprintf(file->cause, sizeof file->cause,
                 "its tiles or strips are far larger than the image");
    }
    return sane;
}

static bool read_samples(tiff_file *file, const ff_raster *raster) {
    TIFF *tiff = file->tiff;
    bool tiled = TIFFIsTiled(tiff);
    block next = {.width = file->width,
                  .samples = file->planar == PLANARCONFIG_SEPARATE ? 1 : file->samples};
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &next.width);
    TIFFGetFieldDefaulted(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &next.height);
    next.height = tiled ? next.height : FF_MIN(next.height, file->height);
    size_t size = (size_t)next.width * next.height * next.samples * (file->bits / 8);
    next.bytes = size ? calloc(size, 1) : NULL;
    bool done = next.bytes != NULL;
    for (; done && next.first_sample < wanted_samples(file); next.first_sample += next.samples) {
        for (next.y = 0; done && next.y < file->height; next.y += next.height) {
            for (next.x = 0; done && next.x < file->width; next.x += next.width) {
                done =
                    (tiled ? TIFFReadEncodedTile(
                                 tiff, TIFFComputeTile(tiff, next.x, next.y, 0, next.first_sample),
                                 next.bytes, (tmsize_t)size)
                           : TIFFReadEncodedStrip(tiff,
                                                  TIFFComputeStrip(tiff, next.y, next.first_sample),
                                                  next.bytes, (tmsize_t)size)) > 0;
                place_block(file, &next, raster);
            }
        }
    }
    free(next.bytes);
    return done;
}

// Asked for the file's own orientation, libtiff leaves the pixels as they are stored.
static bool read_converted(const tiff_file *file, const ff_raster *raster) {
    size_t count = (size_t)file->width * file->height;
    uint32_t *stored = calloc(count, sizeof *stored);
    bool done = stored && TIFFReadRGBAImageOriented(file->tiff, file->width, file->height, stored,
                                                    file->orientation, true);
    for (size_t at = 0; done && at < count; at++) {
        size_t pixel = ff_upright_place(file->orientation, at % file->width, at / file->width,
                                        file->width, file->height);
        ((uint32_t *)raster->pixels)[pixel] = stored[at];
    }
    free(stored);
    return done;
}

static bool decode(ff_bytes bytes, const ff_raster *raster, ff_error *error) {
    tiff_file file = {bytes};
    bool done = open_tiff(&file) && has_sane_blocks(&file) &&
                (file.colors ? read_samples(&file, raster) : read_converted(&file, raster));
    return close_tiff(&file, done, error);
}

const ff_decoder ff_decoder_tiff = {measure, decode};
