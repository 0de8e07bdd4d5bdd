// One term's share of the mean; blending adds it.
#include "gl/host/drawn.glsl"

layout(location = 0) uniform float u_share;

layout(location = 0) out vec4 o_lit;
layout(location = 1) out vec4 o_unlit;
layout(location = 2) out vec4 o_mapped;

void main() {
    o_lit = u_share * drawn_lit();
    o_unlit = u_share * drawn_unlit();
    o_mapped = u_share * mapped(drawn_lit(), drawn_unlit(), vec3(0.0));
}
