// Joins lit colour, unlit colour, the glow, the ink and the background into the picture, or with
// RADIANCE into premultiplied linear light.
#include "lib/view.glsl"
#include "lib/srgb.glsl"
#include "lib/tone_map.glsl"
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
    float lit_share = clamp(lit.a - unlit.a, 0.0, 1.0);
    vec3 radiance = lit.rgb / max(lit_share, 1e-6) + glow();
    vec4 color = vec4(tone_map(radiance * VIEW.settings.x) * lit_share + unlit.rgb, lit.a);
#ifdef INK
    // Ink lies within what is covered, so it takes that share of the covered part.
    float ink = texelFetch(u_ink, ivec2(gl_FragCoord.xy), 0).r * u_ink_color.a;
    color.a = max(color.a, ink);
    color.rgb = mix(color.rgb, u_ink_color.rgb * color.a, ink / max(color.a, 1e-6));
#endif
    color += background() * max(1.0 - color.a, 0.0);
#ifdef GLOW
    // Over what is not tone-mapped, the glow is a veil of its own.
    vec3 veil = tone_map(glow() * VIEW.settings.x) * (1.0 - lit_share);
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
