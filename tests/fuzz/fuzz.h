// The entry point of a fuzz target. It returns 0, and aborts when an invariant breaks.
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
