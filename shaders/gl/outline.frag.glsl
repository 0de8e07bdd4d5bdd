// One sample's share of the ink.
#include "gl/host/view.glsl"
#include "gl/host/fetch.glsl"

layout(binding = 0) uniform sampler2DArray u_relief;
layout(location = 0) uniform float u_share;

layout(location = 0) out float o_ink;

#define relief_beside(right, down) texel_beside(u_relief, ivec2(right, down))

#include "lib/outline.glsl"

void main() {
    o_ink = u_share * ink_here();
}
