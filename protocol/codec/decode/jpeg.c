#include <string.h>
#include <turbojpeg.h>

#include "protocol/codec/decode/decoder.h"

// TurboJPEG calls an unusual subsampling a failure here, though it has the size and can decode it.
static bool read_header(tjhandle codec, ff_bytes file, ff_raster *raster, ff_error *error) {
    int width = 0;
    int height = 0;
    int sampling = 0;
    int space = -1;
    tjDecompressHeader3(codec, file.data, file.size, &width, &height, &sampling, &space);
    raster->width = (uint32_t)width;
    raster->height = (uint32_t)height;
    // CMYK files hold their inks inverted, as Photoshop writes them.
    raster->inks = space == TJCS_CMYK || space == TJCS_YCCK;
    return space >= 0 || ff_fail(error, FF_ERR_BAD_ASSET, "%s", tjGetErrorStr2(codec));
}

// A profile comes in APP2 segments before the scan, each with its number and their count.
static void read_profile(ff_bytes file, ff_buffer *profile) {
    enum { MARK = 0xff, APP2 = 0xe2, SCAN = 0xda, HEAD_SIZE = 4 };
    static const char label[] = "ICC_PROFILE";
    const size_t skipped = HEAD_SIZE + sizeof label + 2;
    for (size_t at = 2, size; at + HEAD_SIZE <= file.size; at += size) {
        const uint8_t *segment = file.data + at;
        size = segment[1] == MARK ? 1 : 2 + (size_t)(segment[2] << 8 | segment[3]);
        if (segment[0] != MARK || segment[1] == SCAN || size > file.size - at) {
            return;
        }
        if (segment[1] == APP2 && size > skipped &&
            memcmp(segment + HEAD_SIZE, label, sizeof label) == 0) {
            ff_buffer_append(profile, segment + skipped, size - skipped);
        }
    }
}

static bool measure(ff_bytes file, ff_raster *raster, ff_error *error) {
    tjhandle codec = tjInitDecompress();
    if (!codec) {
        return ff_fail_memory(error);
    }
    bool done = read_header(codec, file, raster, error);
    read_profile(file, &raster->profile);
    tjDestroy(codec);
    return done;
}

// Cameras and editors leave small faults that draw a warning. Missing pixels are not one of them.
// TurboJPEG also calls it a warning when a fatal error follows one; the last alpha is then unset.
static bool is_harmless(tjhandle codec, const ff_raster *raster) {
    const uint8_t *end =
        (const uint8_t *)raster->pixels + 4 * (size_t)raster->width * raster->height;
    return tjGetErrorCode(codec) == TJERR_WARNING && end[-1] != 0 &&
           !strcasestr(tjGetErrorStr2(codec), "premature end");
}

static bool decode(ff_bytes file, const ff_raster *raster, ff_error *error) {
    tjhandle codec = tjInitDecompress();
    if (!codec) {
        return ff_fail_memory(error);
    }
    bool done = true;
    if (tjDecompress2(codec, file.data, file.size, raster->pixels, (int)raster->width, 0,
                      (int)raster->height, raster->inks ? TJPF_CMYK : TJPF_RGBA,
                      TJFLAG_LIMITSCANS) != 0) {
        done = is_harmless(codec, raster) ||
               ff_fail(error, FF_ERR_BAD_ASSET, "%s", tjGetErrorStr2(codec));
    }
    tjDestroy(codec);
    return done;
}

const ff_decoder ff_decoder_jpeg = {measure, decode};
