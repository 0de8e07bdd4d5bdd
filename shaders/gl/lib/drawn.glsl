// Reads what lib/output.glsl has written.
#include "lib/tone_map.glsl"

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

float lit_share(vec4 lit, vec4 unlit) {
    return clamp(lit.a - unlit.a, 0.0, 1.0);
}

// Both as one premultiplied colour for the display, with `glow` added to what is lit.
vec4 mapped(vec4 lit, vec4 unlit, vec3 glow) {
    float share = lit_share(lit, unlit);
    return vec4(tone_map((lit.rgb / max(share, 1e-6) + glow) * VIEW.settings.x) * share + unlit.rgb, lit.a);
}
