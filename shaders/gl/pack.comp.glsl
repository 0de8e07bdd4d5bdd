// Writes a band of one image of each shot as its ff_layer lies in memory, and notes whether it shows
// anything. PACK_COLOR, PACK_DEPTH, PACK_TRIPLES, PACK_BYTES or else PACK_NUMBERS says which it is.
#define LAYER int(gl_GlobalInvocationID.z)
#include "gl/host/view.glsl"
#include "gl/host/tally.glsl"

layout(local_size_x = 32, local_size_y = 2) in;

#if defined(PACK_COLOR) || defined(PACK_DEPTH) || defined(PACK_TRIPLES) || defined(PACK_BYTES)
layout(binding = 0) uniform sampler2DArray u_image;
#else
layout(binding = 0) uniform usampler2DArray u_image;
#endif
layout(std430, binding = 0) writeonly buffer Plane { uint u_words[]; };
layout(location = 0) uniform ivec4 u_band; // its first row, its rows, whether to write, whether to note
layout(location = 1) uniform float u_nothing;

void note(bool shown) {
    if (shown && u_band.w != 0 && u_tallies[LAYER].shown == 0u) {
        u_tallies[LAYER].shown = 1u;
    }
}

void main() {
    int width = textureSize(u_image, 0).x;
#ifdef PACK_BYTES
    int columns = (width + 3) / 4;
#else
    int columns = width;
#endif
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (place.x >= columns || place.y >= u_band.y) {
        return;
    }
    int index = (LAYER * u_band.y + place.y) * columns + place.x;
    ivec2 pixel = place + ivec2(0, u_band.x);
#if defined(PACK_COLOR)
    u_words[index] = packUnorm4x8(texel_at(u_image, pixel));
    note(texel_at(u_image, pixel) != texel_at(u_image, ivec2(0)));
#elif defined(PACK_DEPTH)
    float stored = texel_at(u_image, pixel).r;
    float metres = in_view(FF_ORTHOGRAPHIC) ? stored * SHOT.depth.z + SHOT.depth.w : SHOT.depth.z / stored;
    if (u_band.z != 0) {
        u_words[index] = stored != u_nothing ? floatBitsToUint(metres) : 0u;
    }
    note(stored != u_nothing);
#elif defined(PACK_TRIPLES)
    uvec4 words = floatBitsToUint(texel_at(u_image, pixel));
    for (int at = 0; at < 3; at++) {
        u_words[3 * index + at] = words[at];
    }
#elif defined(PACK_BYTES)
    vec4 shares;
    for (int at = 0; at < 4; at++) {
        shares[at] = texel_at(u_image, ivec2(min(4 * pixel.x + at, width - 1), pixel.y)).r;
    }
    u_words[index] = packUnorm4x8(shares);
#else
    u_words[index] = texel_at(u_image, pixel).r;
#endif
}
