// The colour of the pixels that are bright enough to glow.
#include "gl/host/drawn.glsl"

layout(location = 0) out vec4 o_glow;

void main() {
    o_glow = vec4(glow_of(drawn_lit(), drawn_unlit()), 0.0);
}
