// OpenEXR's C++ library, for C. It reads the first part of a file that holds colours.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int64_t width, height; // of the display window
    bool has_primaries;
    float primaries[8]; // x and y of red, green, blue and white
    char cause[256];    // of a failure
} ff_openexr_facts;

// Fills `facts`, and then `pixels` unless it is NULL: premultiplied RGBA, zeroed beforehand.
bool ff_openexr_read(const uint8_t *data, size_t size, ff_openexr_facts *facts, float *pixels);

#ifdef __cplusplus
}
#endif
