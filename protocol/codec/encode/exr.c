#include <stdlib.h>
#include <string.h>
#include <tinyexr.h>

#include "protocol/codec/encode/encode.h"

enum { MAX_CHANNELS = 4 };

static bool save(const ff_plane *plane, uint8_t **channels, ff_buffer *out, ff_error *error) {
    EXRChannelInfo names[MAX_CHANNELS] = {0};
    int types[MAX_CHANNELS];
    for (uint32_t i = 0; i < plane->channels; i++) {
        names[i].name[0] = plane->channels == 1 ? 'Y' : "RGBA"[plane->channels - 1 - i];
        types[i] = plane->type == FF_FLOAT32 ? TINYEXR_PIXELTYPE_FLOAT : TINYEXR_PIXELTYPE_UINT;
    }
    EXRHeader header = {.num_channels = (int)plane->channels,
                        .channels = names,
                        .pixel_types = types,
                        .requested_pixel_types = types,
                        .compression_type = TINYEXR_COMPRESSIONTYPE_ZIP};
    EXRImage image = {.images = channels,
                      .width = (int)plane->width,
                      .height = (int)plane->height,
                      .num_channels = header.num_channels};
    uint8_t *file = NULL;
    const char *cause = NULL;
    size_t size = SaveEXRImageToMemory(&image, &header, &file, &cause);
    if (size == 0) {
        ff_error_set(error, FF_ERR_INTERNAL, "cannot encode EXR: %s", cause ? cause : "no memory");
        FreeEXRErrorMessage(cause);
        return false;
    }
    ff_buffer_append(out, file, size);
    free(file);
    return !out->failed || ff_fail_memory(error);
}

bool ff_encode_exr(const ff_plane *plane, ff_buffer *out, ff_error *error) {
    size_t count = (size_t)plane->width * plane->height;
    uint32_t *planar = malloc(ff_plane_size(plane));
    if (!planar) {
        return ff_fail_memory(error);
    }
    // EXR keeps channels apart and in alphabetical order, which is RGBA backwards.
    uint8_t *channels[MAX_CHANNELS];
    for (uint32_t i = 0; i < plane->channels; i++) {
        const uint32_t *from = (const uint32_t *)plane->samples + (plane->channels - 1 - i);
        uint32_t *to = planar + i * count;
        for (size_t pixel = 0; pixel < count; pixel++) {
            memcpy(to + pixel, from + pixel * plane->channels, sizeof *to);
        }
        channels[i] = (uint8_t *)to;
    }
    bool done = save(plane, channels, out, error);
    free(planar);
    return done;
}
