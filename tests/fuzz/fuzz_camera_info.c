// Any bytes as a camera_info. What is read must be a picture with a lens.
#include <stdlib.h>

#include "clients/cli/local/camera_info.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_camera_info info;
    ff_error error;
    if (ff_camera_info_parse((ff_bytes){data, size}, &info, &error) &&
        !(info.width >= 1 && info.height >= 1 && info.distortion_count >= 4 &&
          info.distortion_count <= FF_DISTORTION_TERMS)) {
        abort();
    }
    return 0;
}
