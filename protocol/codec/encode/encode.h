// Planes to files. Any thread; equal input gives equal bytes. Every function appends to `out`,
// which after a failure may hold part of the file.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/codec/format.h"

// Rows are packed, the top one comes first, and samples are aligned to their size.
typedef struct {
    const void *samples;
    uint32_t width, height;
    ff_sample_type type;
    uint32_t channels; // 1 to 4
} ff_plane;

static inline ff_plane ff_plane_of(ff_output output, uint32_t width, uint32_t height,
                                   const void *samples) {
    ff_output_layout layout = ff_output_describe(output);
    return (ff_plane){samples, width, height, layout.type, layout.channels};
}

static inline size_t ff_plane_size(const ff_plane *plane) {
    return (size_t)plane->width * plane->height * plane->channels * ff_sample_size(plane->type);
}

// One output of one view, in a format that is no video.
typedef struct {
    ff_output output;
    uint32_t width, height;
    const void *samples;
    const uint8_t *color; // the view's `color` plane, for `ply`; NULL makes the points white
    ff_encoding encoding;
} ff_encode_job;

enum { FF_ENCODE_WARNING_SIZE = 192 };

// `warning` becomes a sentence for the frame's warnings, or empty. A format that cannot hold the
// output, its size, its ids or, at the default scale, its depths is FF_ERR_INVALID_VALUE, with no
// pointer.
bool ff_encode_output(const ff_encode_job *job, ff_buffer *out,
                      char warning[FF_ENCODE_WARNING_SIZE], ff_error *error);

enum { FF_NPY_HEADER_SIZE = 128 };

// An .npy file is this header and then the samples, which it does not read.
void ff_npy_header(const ff_plane *plane, uint8_t header[FF_NPY_HEADER_SIZE]);

// 8 or 16 bits: grey, grey and alpha, RGB or RGBA.
bool ff_encode_png(const ff_plane *plane, ff_buffer *out, ff_error *error);
// 8 bits: grey, or RGBA, which is laid over white.
bool ff_encode_jpeg(const ff_plane *plane, uint32_t quality, ff_buffer *out, ff_error *error);
// 8 bits: grey or RGBA. Alpha is exact even when the colour is not.
bool ff_encode_webp(const ff_plane *plane, const ff_encoding *encoding, ff_buffer *out,
                    ff_error *error);
// Any plane.
bool ff_encode_tiff(const ff_plane *plane, ff_buffer *out, ff_error *error);
// 32 bits. The channels are Y; or R, G, and then B and A as far as they go.
bool ff_encode_exr(const ff_plane *plane, ff_buffer *out, ff_error *error);
