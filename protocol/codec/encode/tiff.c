#include <string.h>
#include <tiffio.h>

#include "protocol/codec/encode/encode.h"

enum { FASTEST_LEVEL = 1, STRIP_BYTES = 1 << 18 };

// The file is what `out` holds from `start` on.
typedef struct {
    ff_buffer *out;
    size_t start;
    size_t position;
} memory_file;

static toff_t file_size(thandle_t handle) {
    const memory_file *file = handle;
    return file->out->size - file->start;
}

static tmsize_t file_write(thandle_t handle, void *data, tmsize_t size) {
    memory_file *file = handle;
    size_t end = file->position + (size_t)size;
    if (end > file_size(file)) {
        size_t growth = end - file_size(file);
        void *added = ff_buffer_extend(file->out, growth);
        if (!added) {
            return -1;
        }
        memset(added, 0, growth);
    }
    memcpy(file->out->data + file->start + file->position, data, (size_t)size);
    file->position = end;
    return size;
}

static tmsize_t file_read(thandle_t handle, void *data, tmsize_t size) {
    (void)handle;
    (void)data;
    (void)size;
    return 0;
}

static toff_t file_seek(thandle_t handle, toff_t offset, int whence) {
    memory_file *file = handle;
    size_t base = whence == SEEK_CUR ? file->position : whence == SEEK_END ? file_size(file) : 0;
    file->position = base + offset;
    return file->position;
}

static int file_close(thandle_t handle) {
    (void)handle;
    return 0;
}

static void describe(TIFF *tiff, const ff_plane *plane, uint32_t strip_rows) {
    bool rgb = plane->channels >= 3;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, plane->width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, plane->height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, (int)plane->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, (int)(8 * ff_sample_size(plane->type)));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 plane->type == FF_FLOAT32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, strip_rows);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, FASTEST_LEVEL);
    if (plane->channels % 2 == 0) {
        uint16_t extra = rgb ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &extra);
    }
}

bool ff_encode_tiff(const ff_plane *plane, ff_buffer *out, ff_error *error) {
    memory_file file = {.out = out, .start = out->size};
    TIFF *tiff = TIFFClientOpen("reply", "w", &file, file_read, file_write, file_seek, file_close,
                                file_size, NULL, NULL);
    if (!tiff) {
        return ff_fail_memory(error);
    }
    size_t stride = ff_plane_size(plane) / plane->height;
    uint32_t strip_rows = (uint32_t)FF_CLAMP(STRIP_BYTES / stride, 1, plane->height);
    describe(tiff, plane, strip_rows);
    bool done = true;
    for (uint32_t y = 0; done && y < plane->height; y += strip_rows) {
        // With the machine's byte order and no predictor, libtiff leaves the samples as they are.
        uint8_t *strip = (uint8_t *)plane->samples + y * stride;
        size_t size = stride * FF_MIN(strip_rows, plane->height - y);
        done = TIFFWriteEncodedStrip(tiff, y / strip_rows, strip, (tmsize_t)size) >= 0;
    }
    done = done && TIFFFlush(tiff);
    TIFFClose(tiff);
    return done || ff_fail_memory(error);
}
