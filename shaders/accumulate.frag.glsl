// One sample's share of the mean; blending adds it.
#include "lib/drawn.glsl"

layout(location = 0) uniform float u_share;

layout(location = 0) out vec4 o_lit;
layout(location = 1) out vec4 o_unlit;

void main() {
    o_lit = u_share * drawn_lit();
    o_unlit = u_share * drawn_unlit();
}
