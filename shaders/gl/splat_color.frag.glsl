// Lays the splats of each pixel's gap over what has been drawn.
#include "gl/host/drawn.glsl"
#include "gl/host/background.glsl"
#include "gl/host/splat_gaps.glsl"
#include "lib/splat_cover.glsl"

layout(binding = 5) uniform sampler2DArray u_all;
layout(binding = 6) uniform sampler2DArray u_in_gaps;

layout(location = 0) out vec4 o_lit;
layout(location = 1) out vec4 o_unlit;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 lit = drawn_lit();
    vec4 unlit = drawn_unlit();
    cover_with_splats(lit, unlit, background(), holds_all(gap_at(pixel)) ? texel_at(u_all, pixel) : texel_at(u_in_gaps, pixel));
    o_lit = lit;
    o_unlit = unlit;
}
