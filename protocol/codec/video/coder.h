// What each library that compresses video offers. A coder gives one frame for each picture, at
// once, and no frame refers to a later one. One thread at a time.
#pragma once

#include "protocol/codec/video/yuv.h"

typedef struct {
    uint32_t width, height; // of the ff_yuv; VP9 also takes the picture's own
    ff_encoding encoding;
    bool of_alpha; // VP9: the picture is the alpha plane
} ff_coder_desc;

typedef struct ff_coder ff_coder;

// The start of each coder's own struct.
struct ff_coder {
    // Appends the frame. The first must be a key frame.
    bool (*encode)(ff_coder *coder, const ff_yuv *yuv, bool key, ff_buffer *out, ff_error *error);
    // Of an H.264 coder that was opened with a bit rate.
    bool (*set_bitrate)(ff_coder *coder, uint32_t bitrate, ff_error *error);
    void (*close)(ff_coder *coder);
};

// All three return NULL on failure. H.264 is in the form of Annex B.
ff_coder *ff_openh264_open(const ff_coder_desc *desc, ff_error *error);
// FF_ERR_UNSUPPORTED if the machine lacks NVIDIA's libraries.
ff_coder *ff_nvenc_open(const ff_coder_desc *desc, ff_error *error);
ff_coder *ff_vp9_open(const ff_coder_desc *desc, ff_error *error);

static inline void ff_coder_close(ff_coder **coder) {
    if (*coder) {
        (*coder)->close(*coder);
        *coder = NULL;
    }
}

enum { FF_COARSEST_H264_STEP = 51 };

// H.264's quantiser: 20 for the default quality of 90, and 12 for 100.
static inline uint32_t ff_h264_step(uint32_t quality) {
    return quality > 90 ? 12 + (100 - quality) * 4 / 5 : FF_COARSEST_H264_STEP - quality * 31 / 90;
}
