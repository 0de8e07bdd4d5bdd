// Image files: KTX2's two codecs, and the way from each library's result to our pixels.
#include <stdlib.h>

#include "protocol/codec/decode/decode.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_bytes file = {data, size};
    ff_limits limits = FF_DEFAULT_LIMITS;
    limits.image_pixels = 1 << 12;
    ff_image image;
    ff_error error;
    if (size % 4 ? ff_decode_rgba8(file, (ff_pixel_use)(size % 4 - 1), &limits, &image, &error)
                 : ff_decode_linear(file, &limits, &image, &error)) {
        free(image.pixels);
    }
    return 0;
}
