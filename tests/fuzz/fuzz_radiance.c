// Radiance HDR files, and the sampling of whatever sizes and values they hold.
#include <stdlib.h>

#include "protocol/base/half.h"
#include "protocol/codec/decode/decode.h"
#include "protocol/environment/environment.h"
#include "tests/fuzz/fuzz.h"

enum { FACE_SIZE = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_bytes file = {data, size};
    ff_limits limits = FF_DEFAULT_LIMITS;
    limits.image_pixels = 1 << 10;
    ff_image image;
    ff_error error;
    if (ff_image_sniff(file) != FF_FILE_RADIANCE ||
        !ff_decode_linear(file, &limits, &image, &error)) {
        return 0;
    }
    ff_panorama panorama = {image.width, image.height, image.pixels};
    ff_panorama_spread_peaks(&panorama, FF_HALF_MAX);
    for (size_t i = 0; i < 3 * (size_t)image.width * image.height; i++) {
        if (!(panorama.texels[i] >= 0 && panorama.texels[i] <= FF_HALF_MAX)) {
            abort();
        }
    }
    uint8_t face[4 * FACE_SIZE * FACE_SIZE];
    ff_skybox_bake(&panorama, size % FF_SKYBOX_FACES, FACE_SIZE, face);
    free(image.pixels);
    return 0;
}
