#include "protocol/codec/video/hardware.h"

#include <stdlib.h>
#include <wels/codec_api.h>

#include "protocol/codec/video/coder.h"

// The sides are no whole macroblocks, so that a wrong pitch or crop shows.
enum { WIDTH = 330, HEIGHT = 186, FRAMES = 3, LARGEST_MEAN_ERROR = 3 };

static void paint(const ff_yuv *yuv, size_t frame) {
    for (size_t plane = 0; plane < 3; plane++) {
        size_t width = WIDTH >> (plane > 0);
        for (size_t at = 0; at < width * (HEIGHT >> (plane > 0)); at++) {
            size_t x = at % width + 4 * frame;
            size_t y = at / width;
            yuv->planes[plane][at] =
                (uint8_t)(30 + 40 * plane + x / 4 + (x / 16 + y / 16) % 2 * 40);
        }
    }
}

static bool matches(const ff_yuv *yuv, const SBufferInfo *shown) {
    const SSysMEMBuffer *shape = &shown->UsrData.sSystemBuffer;
    bool same = shown->iBufferStatus == 1 && shape->iWidth == WIDTH && shape->iHeight == HEIGHT;
    for (size_t plane = 0; same && plane < 3; plane++) {
        size_t width = WIDTH >> (plane > 0);
        size_t count = width * (HEIGHT >> (plane > 0));
        size_t sum = 0;
        for (size_t at = 0; at < count; at++) {
            size_t there = at / width * (size_t)shape->iStride[plane > 0] + at % width;
            sum += (size_t)abs(yuv->planes[plane][at] - shown->pDst[plane][there]);
        }
        same = sum <= LARGEST_MEAN_ERROR * count;
    }
    return same;
}

static bool shows(ISVCDecoder *decoder, ff_bytes frame, const ff_yuv *yuv) {
    SBufferInfo shown = {0};
    uint8_t *planes[3] = {0};
    if ((*decoder)->DecodeFrameNoDelay(decoder, frame.data, (int)frame.size, planes, &shown) !=
        dsErrorFree) {
        return false;
    }
    if (shown.iBufferStatus != 1) {
        // This decoder holds a picture of the High profile back, in case a B-frame follows.
        (*decoder)->FlushFrame(decoder, planes, &shown);
    }
    return matches(yuv, &shown);
}

static bool try_frames(ff_coder *coder, ISVCDecoder *decoder, ff_error *error) {
    ff_yuv yuv;
    ff_buffer frame = {0};
    bool sound = ff_yuv_create(&yuv, WIDTH, HEIGHT, false, error);
    for (size_t index = 0; sound && index < FRAMES; index++) {
        paint(&yuv, index);
        ff_buffer_truncate(&frame, 0);
        sound = coder->encode(coder, &yuv, index == 0, &frame, error) &&
                (shows(decoder, ff_buffer_bytes(&frame), &yuv) ||
                 ff_fail(error, FF_ERR_INTERNAL, "NVENC's test picture came out wrong"));
    }
    ff_buffer_free(&frame);
    ff_yuv_free(&yuv);
    return sound;
}

bool ff_check_video_hardware(ff_error *error) {
    ff_coder_desc desc = {WIDTH, HEIGHT, FF_DEFAULT_ENCODING(FF_FORMAT_H264)};
    ff_coder *coder = ff_nvenc_open(&desc, error);
    ISVCDecoder *decoder = NULL;
    bool sound = coder && (WelsCreateDecoder(&decoder) == 0 || ff_fail_memory(error));
    if (sound) {
        SDecodingParam settings = {.sVideoProperty.eVideoBsType = VIDEO_BITSTREAM_AVC};
        (*decoder)->SetOption(decoder, DECODER_OPTION_TRACE_LEVEL, &(int){WELS_LOG_QUIET});
        sound = ((*decoder)->Initialize(decoder, &settings) == 0 || ff_fail_memory(error)) &&
                try_frames(coder, decoder, error);
        WelsDestroyDecoder(decoder);
    }
    ff_coder_close(&coder);
    return sound;
}
