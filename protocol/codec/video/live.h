// A sequence of H.264 frames whose size and settings may change as it goes. One thread at a time.
#pragma once

#include "protocol/codec/video/coder.h"

// What a decoder must be told of a frame.
typedef struct {
    bool key;
    char codec[sizeof "avc1.PPCCLL"]; // as RFC 6381 names it
} ff_live_frame;

// Starts as {0}.
typedef struct {
    bool use_hardware;     // the owner's choice; cleared when the hardware fails
    ff_error why_software; // set at that moment, for the owner to clear
    // Private.
    ff_coder *coder;
    bool on_hardware;
    uint32_t width, height;
    ff_encoding encoding;
    ff_yuv yuv;
    ff_live_frame latest;
} ff_live_video;

// Appends one access unit of the RGBA picture. It is a key frame if `key` is set, and after a
// failure or any change but one from a bit rate to another. If the hardware fails, the processor
// encodes this frame and the later ones.
bool ff_live_video_encode(ff_live_video *video, const ff_plane *picture,
                          const ff_encoding *encoding, bool key, ff_buffer *out,
                          ff_live_frame *frame, ff_error *error);
void ff_live_video_free(ff_live_video *video);
