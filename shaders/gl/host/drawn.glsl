// Reads what output.glsl has written.
#include "gl/host/view.glsl"
#include "lib/display.glsl"

layout(binding = 0) uniform sampler2DArray u_lit;
layout(binding = 1) uniform sampler2DArray u_unlit;

vec4 drawn_lit() {
    return texel_at(u_lit, gl_FragCoord.xy);
}

vec4 drawn_unlit() {
#ifdef UNLIT_IMAGE
    return texel_at(u_unlit, gl_FragCoord.xy);
#else
    return vec4(0.0);
#endif
}
