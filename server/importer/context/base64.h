#pragma once

#include "protocol/base/buffer.h"

// In place. Takes both alphabets, and skips padding and white space. NULL data for any other byte.
ff_bytes ff_decode_base64(uint8_t *text, size_t size);
