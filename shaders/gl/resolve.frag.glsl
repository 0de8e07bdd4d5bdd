// Joins lit colour, unlit colour, the glow, the ink and the background into the picture, or with
// RADIANCE into premultiplied linear light. With MAPPED, the lit image holds both, tone-mapped.
#include "lib/view.glsl"
#include "lib/srgb.glsl"
#include "lib/drawn.glsl"

layout(binding = 2) uniform sampler2D u_background;
layout(binding = 3) uniform sampler2D u_glow;
layout(binding = 4) uniform sampler2D u_ink;
layout(location = 0) uniform vec4 u_ink_color;

layout(location = 0) out vec4 o_color;

vec4 background() {
#ifdef BACKGROUND_IMAGE
    vec4 texel = texture(u_background, gl_FragCoord.xy * VIEW.window.xy + VIEW.window.zw);
    return vec4(texel.rgb * texel.a, texel.a);
#else
    return VIEW.background;
#endif
}

vec3 glow() {
#ifdef GLOW
    return texelFetch(u_glow, ivec2(gl_FragCoord.xy), 0).rgb;
#else
    return vec3(0.0);
#endif
}

vec4 finish(vec4 lit, vec4 unlit) {
#ifdef MAPPED
    vec4 color = lit;
#else
    vec4 color = mapped(lit, unlit, glow());
#endif
#ifdef INK
    // Ink lies within what is covered, so it takes that share of the covered part.
    float ink = texelFetch(u_ink, ivec2(gl_FragCoord.xy), 0).r * u_ink_color.a;
    color.a = max(color.a, ink);
    color.rgb = mix(color.rgb, u_ink_color.rgb * color.a, ink / max(color.a, 1e-6));
#endif
    color += background() * max(1.0 - color.a, 0.0);
#ifdef GLOW
    // Over what is not tone-mapped, the glow is a veil of its own.
    vec3 veil = tone_map(glow() * VIEW.settings.x) * (1.0 - lit_share(lit, unlit));
    color += vec4(veil, max(veil.r, max(veil.g, veil.b))) * max(1.0 - color, 0.0);
#endif
    return vec4(to_srgb(color.rgb / max(color.a, 1e-6)), color.a);
}

void main() {
    vec4 lit = drawn_lit();
#ifdef RADIANCE
    o_color = lit + vec4(drawn_unlit().rgb + glow(), 0.0) + background() * max(1.0 - lit.a, 0.0);
#else
    o_color = finish(lit, drawn_unlit());
#endif
}
