// The built-in studio environment, baked when farframe is built. Link ff_studio.
#pragma once

#include "protocol/base/buffer.h"

// An environment pack for ff_pack_open. The bytes are static.
ff_bytes ff_studio_pack(void);
