// Reads what output.glsl has written.
#include "gl/host/view.glsl"
#include "lib/display.glsl"

layout(binding = 0) uniform sampler2D u_lit;
layout(binding = 1) uniform sampler2D u_unlit;

vec4 drawn_lit() {
    return texelFetch(u_lit, ivec2(gl_FragCoord.xy), 0);
}

vec4 drawn_unlit() {
#ifdef UNLIT_IMAGE
    return texelFetch(u_unlit, ivec2(gl_FragCoord.xy), 0);
#else
    return vec4(0.0);
#endif
}
