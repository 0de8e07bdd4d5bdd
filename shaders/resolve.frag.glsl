// Joins lit colour, unlit colour and the background: into the picture, or with RADIANCE into the
// linear `hdr` output.
#include "lib/view.glsl"
#include "lib/srgb.glsl"
#include "lib/tone_map.glsl"

layout(binding = 0) uniform sampler2D u_lit;
layout(binding = 1) uniform sampler2D u_unlit;
layout(binding = 2) uniform sampler2D u_background;

layout(location = 0) out vec4 o_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 lit = texelFetch(u_lit, pixel, 0);
#ifdef UNLIT_IMAGE
    vec4 unlit = texelFetch(u_unlit, pixel, 0);
#else
    vec4 unlit = vec4(0.0);
#endif
#ifdef BACKGROUND_IMAGE
    vec4 background = texture(u_background, gl_FragCoord.xy * VIEW.window.xy + VIEW.window.zw);
    background.rgb *= background.a;
#else
    vec4 background = VIEW.background;
#endif

#ifdef RADIANCE
    o_color = lit + unlit + background * max(1.0 - lit.a, 0.0);
#else
    float lit_share = lit.a - unlit.a;
    vec3 mapped = tone_map(lit.rgb * (VIEW.settings.x / max(lit_share, 1e-6))) * max(lit_share, 0.0);
    vec4 color = vec4(mapped + unlit.rgb, lit.a) + background * max(1.0 - lit.a, 0.0);
    o_color = vec4(to_srgb(color.rgb / max(color.a, 1e-6)), color.a);
#endif
}
