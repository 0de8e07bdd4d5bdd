// The reply formats: their names, and which outputs each can hold. Needs no library.
#pragma once

#include "protocol/view.h"

#define FF_ALL_OUTPUTS (FF_BIT(FF_OUTPUT_COUNT) - 1)
#define FF_BYTE_OUTPUTS (FF_BIT(FF_OUTPUT_COLOR) | FF_BIT(FF_OUTPUT_OUTLINE))
#define FF_METRIC_OUTPUTS (FF_BIT(FF_OUTPUT_DEPTH) | FF_BIT(FF_OUTPUT_DISTANCE))
#define FF_LABEL_OUTPUTS                                                                           \
    (FF_BIT(FF_OUTPUT_ID) | FF_BIT(FF_OUTPUT_CLASS) | FF_BIT(FF_OUTPUT_MATERIAL))

#define FF_DEFAULT_ENCODING(chosen)                                                                \
    ((ff_encoding){.format = (chosen), .quality = 90, .scale = 1000, .fps = 30})

// The most pixels are those of H.264's level 5.2, in whole macroblocks.
enum { FF_LONGEST_VIDEO_SIDE = 4096, FF_MOST_VIDEO_PIXELS = 4096 * 2304 };
enum { FF_LEAST_BITRATE = 10000, FF_MOST_BITRATE = 200000000, FF_MOST_FPS = 1000 };
#define FF_LEAST_FPS 0.1

typedef struct {
    const char *name;
    const char *extension; // without the dot
    const char *media_type;
    uint32_t outputs; // FF_BIT of each output that it can hold
    uint32_t side;    // the longest side that it can hold
} ff_format_facts;

static inline ff_format_facts ff_format_describe(ff_format format) {
    static const ff_format_facts facts[FF_FORMAT_COUNT] = {
        [FF_FORMAT_RAW] = {"raw", "raw", "application/octet-stream", FF_ALL_OUTPUTS, INT32_MAX},
        [FF_FORMAT_NPY] = {"npy", "npy", "application/x-npy", FF_ALL_OUTPUTS, INT32_MAX},
        [FF_FORMAT_ZSTD] = {"zstd", "zst", "application/zstd", FF_ALL_OUTPUTS, INT32_MAX},
        [FF_FORMAT_PNG] = {"png", "png", "image/png",
                           FF_BYTE_OUTPUTS | FF_METRIC_OUTPUTS | FF_LABEL_OUTPUTS, INT32_MAX},
        [FF_FORMAT_JPEG] = {"jpeg", "jpg", "image/jpeg", FF_BYTE_OUTPUTS, 65500},
        [FF_FORMAT_WEBP] = {"webp", "webp", "image/webp", FF_BYTE_OUTPUTS, 16383},
        [FF_FORMAT_EXR] = {"exr", "exr", "image/x-exr", FF_ALL_OUTPUTS & ~FF_BYTE_OUTPUTS,
                           INT32_MAX},
        [FF_FORMAT_TIFF] = {"tiff", "tiff", "image/tiff", FF_ALL_OUTPUTS, INT32_MAX},
        [FF_FORMAT_PREVIEW] = {"preview", "png", "image/png", FF_ALL_OUTPUTS, INT32_MAX},
        [FF_FORMAT_PLY] = {"ply", "ply", "model/x-ply", FF_BIT(FF_OUTPUT_POSITION), INT32_MAX},
        [FF_FORMAT_H264] = {"h264", "h264", "video/h264", FF_BIT(FF_OUTPUT_COLOR),
                            FF_LONGEST_VIDEO_SIDE},
        [FF_FORMAT_MP4] = {"mp4", "mp4", "video/mp4", FF_BIT(FF_OUTPUT_COLOR),
                           FF_LONGEST_VIDEO_SIDE},
        [FF_FORMAT_WEBM] = {"webm", "webm", "video/webm", FF_BIT(FF_OUTPUT_COLOR),
                            FF_LONGEST_VIDEO_SIDE},
    };
    return facts[format];
}

static inline bool ff_format_holds(ff_format format, ff_output output) {
    return (ff_format_describe(format).outputs & FF_BIT(output)) != 0;
}

// These hold a series of pictures, and are written by protocol/codec/video.
static inline bool ff_format_is_video(ff_format format) {
    return format == FF_FORMAT_H264 || format == FF_FORMAT_MP4 || format == FF_FORMAT_WEBM;
}

static inline bool ff_video_has_room(uint32_t width, uint32_t height) {
    enum { BLOCK = 16 };
    uint64_t blocks = (uint64_t)((width + BLOCK - 1) / BLOCK) * ((height + BLOCK - 1) / BLOCK);
    return FF_MAX(width, height) <= FF_LONGEST_VIDEO_SIDE &&
           blocks * BLOCK * BLOCK <= FF_MOST_VIDEO_PIXELS;
}

// NumPy's name for a sample type.
static inline const char *ff_sample_dtype(ff_sample_type type) {
    static const char *const names[] = {
        [FF_UINT8] = "|u1", [FF_UINT16] = "<u2", [FF_UINT32] = "<u4", [FF_FLOAT32] = "<f4"};
    return names[type];
}
