// Whether the GPU's encoder can be trusted.
#pragma once

#include "protocol/base/error.h"

// Has it encode a moving test picture, which another decoder must show at once and nearly as it
// was. Fails with FF_ERR_UNSUPPORTED if there is no such encoder. Blocks.
bool ff_check_video_hardware(ff_error *error);
