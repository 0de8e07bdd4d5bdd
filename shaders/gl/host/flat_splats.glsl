// The images in which a shot's flattened splats lie, in rows. An order is a key and a splat's index.
// A splat has a texel in each layer; all but its indices and its box are the bits of floats.
#include "lib/footprint.glsl"

const int SPLAT_PLACE = 0;  // its footprint's centre, across and shear
const int SPLAT_DEPTH = 1;  // its down and strength, z, and element
const int SPLAT_COLOR = 2;  // and 1 + its item
const int SPLAT_SURFACE = 3; // its normal, and the bands that it covers, a byte each
const uint UNSEEN = ~0u;    // as a key

ivec2 place_of(uint index) {
    return ivec2(index % 4096u, index / 4096u);
}

#define splat_texel(image, index, layer) texelFetch(image, ivec3(place_of(index), layer), 0)
