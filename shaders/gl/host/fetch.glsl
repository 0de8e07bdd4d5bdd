// Reads images of the target's size.
#include "gl/host/layer.glsl"

// The nearest that exists.
vec4 texel_beside(sampler2DArray image, ivec2 offset) {
    return texel_at(image, clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(image, 0).xy - 1));
}
