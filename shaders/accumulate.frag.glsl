// One sample's share of the mean; blending adds it.
layout(binding = 0) uniform sampler2D u_lit;
layout(binding = 1) uniform sampler2D u_unlit;
layout(location = 0) uniform float u_share;

layout(location = 0) out vec4 o_lit;
layout(location = 1) out vec4 o_unlit;

void main() {
    o_lit = u_share * texelFetch(u_lit, ivec2(gl_FragCoord.xy), 0);
#ifdef UNLIT_IMAGE
    o_unlit = u_share * texelFetch(u_unlit, ivec2(gl_FragCoord.xy), 0);
#endif
}
