// Joins lit colour, unlit colour, the glow, the ink and the background into the picture, or with
// RADIANCE into premultiplied linear light. With MAPPED, the lit image holds both, tone-mapped.
#include "gl/host/drawn.glsl"
#include "gl/host/fetch.glsl"
#include "gl/host/background.glsl"

layout(binding = 3) uniform sampler2DArray u_glow;
layout(binding = 4) uniform sampler2DArray u_ink;

layout(location = 0) out vec4 o_color;

void main() {
    vec4 lit = drawn_lit();
    vec4 unlit = drawn_unlit();
    vec3 glow = in_view(FF_GLOW) ? texel_at(u_glow, gl_FragCoord.xy).rgb : vec3(0.0);
    float ink = in_view(FF_INK) ? texel_at(u_ink, gl_FragCoord.xy).r : 0.0;
#if defined(RADIANCE)
    o_color = radiance_of(lit, unlit, glow, background());
#elif defined(MAPPED)
    o_color = finished(lit, 0.0, glow, ink, background());
#else
    o_color = finished(mapped(lit, unlit, glow), lit_share(lit, unlit), glow, ink, background());
#endif
}
