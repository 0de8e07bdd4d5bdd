#include <stdlib.h>
#include <turbojpeg.h>

#include "protocol/codec/encode/encode.h"

// From this quality up, colour is kept at full resolution.
enum { FULL_CHROMA_QUALITY = 95 };

static bool is_opaque(const uint8_t *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (pixels[4 * i + 3] != UINT8_MAX) {
            return false;
        }
    }
    return true;
}

static void lay_over_white(const uint8_t *from, size_t count, uint8_t *to) {
    for (size_t i = 0; i < count; i++, from += 4, to += 4) {
        unsigned alpha = from[3];
        for (int channel = 0; channel < 3; channel++) {
            to[channel] = (uint8_t)(255 - ((255U - from[channel]) * alpha + 127) / 255);
        }
        to[3] = UINT8_MAX;
    }
}

static bool compress(const ff_plane *plane, int quality, ff_buffer *out, ff_error *error) {
    bool grey = plane->channels == 1;
    int sampling = grey ? TJSAMP_GRAY : quality >= FULL_CHROMA_QUALITY ? TJSAMP_444 : TJSAMP_420;
    int width = (int)plane->width;
    int height = (int)plane->height;
    size_t start = out->size;
    unsigned long size = tjBufSize(width, height, sampling);
    uint8_t *room = ff_buffer_extend(out, size);
    tjhandle codec = room ? tjInitCompress() : NULL;
    if (!codec) {
        return ff_fail_memory(error);
    }
    bool done = tjCompress2(codec, plane->samples, width, 0, height, grey ? TJPF_GRAY : TJPF_RGBX,
                            &room, &size, sampling, quality, TJFLAG_NOREALLOC) == 0 ||
                ff_fail(error, FF_ERR_INTERNAL, "cannot encode JPEG: %s", tjGetErrorStr2(codec));
    tjDestroy(codec);
    ff_buffer_truncate(out, done ? start + size : start);
    return done;
}

bool ff_encode_jpeg(const ff_plane *plane, uint32_t quality, ff_buffer *out, ff_error *error) {
    size_t count = (size_t)plane->width * plane->height;
    int level = (int)FF_CLAMP(quality, 1U, 100U);
    if (plane->channels == 1 || is_opaque(plane->samples, count)) {
        return compress(plane, level, out, error);
    }
    uint8_t *pixels = malloc(4 * count);
    if (!pixels) {
        return ff_fail_memory(error);
    }
    lay_over_white(plane->samples, count, pixels);
    ff_plane opaque = *plane;
    opaque.samples = pixels;
    bool done = compress(&opaque, level, out, error);
    free(pixels);
    return done;
}
