#include "protocol/codec/video/live.h"

#include <stdio.h>

#include "protocol/codec/video/annex_b.h"

void ff_live_video_free(ff_live_video *video) {
    ff_coder_close(&video->coder);
    ff_yuv_free(&video->yuv);
}

static bool can_go_on(const ff_live_video *video, const ff_plane *picture,
                      const ff_encoding *wanted) {
    const ff_encoding *had = &video->encoding;
    return video->coder && picture->width == video->width && picture->height == video->height &&
           wanted->fps == had->fps && !wanted->bitrate == !had->bitrate &&
           (wanted->bitrate || wanted->quality == had->quality);
}

static bool reopen(ff_live_video *video, const ff_plane *picture, const ff_encoding *encoding,
                   ff_error *error) {
    ff_live_video_free(video);
    video->width = picture->width;
    video->height = picture->height;
    video->encoding = *encoding;
    video->on_hardware = video->use_hardware;
    if (!ff_yuv_create(&video->yuv, picture->width, picture->height, false, error)) {
        return false;
    }
    ff_coder_desc desc = {video->yuv.width, video->yuv.height, *encoding};
    video->coder = (video->on_hardware ? ff_nvenc_open : ff_openh264_open)(&desc, error);
    return video->coder != NULL;
}

static bool describe(ff_live_frame *frame, ff_bytes unit, bool key, ff_error *error) {
    ff_bytes sequence = ff_find_nal(unit, FF_NAL_SEQUENCE);
    frame->key = sequence.size > 3 && ff_find_nal(unit, FF_NAL_KEY_SLICE).size > 0;
    if (frame->key) {
        snprintf(frame->codec, sizeof frame->codec, "avc1.%02x%02x%02x", sequence.data[1],
                 sequence.data[2], sequence.data[3]);
    }
    return (unit.size > 0 && (frame->key || !key)) ||
           ff_fail(error, FF_ERR_INTERNAL, "the encoder gave no %sframe", key ? "key " : "");
}

static bool attempt(ff_live_video *video, const ff_plane *picture, const ff_encoding *encoding,
                    bool key, ff_buffer *out, ff_error *error) {
    size_t start = out->size;
    bool goes_on = can_go_on(video, picture, encoding);
    bool ready = goes_on ? encoding->bitrate == video->encoding.bitrate ||
                               video->coder->set_bitrate(video->coder, encoding->bitrate, error)
                         : reopen(video, picture, encoding, error);
    key |= !goes_on;
    if (ready) {
        video->encoding = *encoding;
        ff_yuv_fill(&video->yuv, picture);
    }
    if (ready && video->coder->encode(video->coder, &video->yuv, key, out, error) &&
        describe(&video->latest, (ff_bytes){out->data + start, out->size - start}, key, error)) {
        return true;
    }
    ff_buffer_truncate(out, start);
    ff_live_video_free(video);
    return false;
}

bool ff_live_video_encode(ff_live_video *video, const ff_plane *picture,
                          const ff_encoding *encoding, bool key, ff_buffer *out,
                          ff_live_frame *frame, ff_error *error) {
    bool done = attempt(video, picture, encoding, key, out, error);
    if (!done && video->on_hardware) {
        video->use_hardware = false;
        video->why_software = *error;
        done = attempt(video, picture, encoding, key, out, error);
    }
    *frame = video->latest;
    return done;
}
