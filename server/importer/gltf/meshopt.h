// What KHR_meshopt_compression adds to EXT_meshopt_compression. Debian 12's meshoptimizer has
// neither.
#pragma once

#include <stddef.h>

// Like meshopt_decodeVertexBuffer, for both versions of the stream: 0 on success. `stride` is a
// multiple of 4, up to 256.
int ff_meshopt_decode_vertices(void *vertices, size_t count, size_t stride,
                               const unsigned char *data, size_t size);

// From YCoCg to RGBA, in place. `stride` is 4 or 8.
void ff_meshopt_unfilter_colors(void *colors, size_t count, size_t stride);
