// Splats are filtered already, so a smoothed picture gets back the pixels in which they border no mesh.
#include "gl/host/view.glsl"
#include "gl/host/flat_splats.glsl"
#include "gl/host/splat_gaps.glsl"

layout(binding = 0) uniform usampler2DArray u_found;
layout(binding = 1) uniform usampler2DArray u_splats;
layout(binding = 5) uniform sampler2DArray u_all;
layout(binding = 6) uniform sampler2DArray u_rough;

layout(location = 0) out vec4 o_color;

bool shows_mesh(int right, int down) {
    ivec2 pixel = ivec2(within_view(gl_FragCoord.xy + vec2(right, down)));
    uint found = texel_at(u_found, pixel).r;
    float z = gap_at(pixel).y;
    return z < ENDLESS && (found == 0u || z <= uintBitsToFloat(splat_texel(u_splats, found - 1u, SPLAT_DEPTH).z));
}

void main() {
    if (texel_at(u_all, gl_FragCoord.xy).a == 0.0 || shows_mesh(0, 0) || shows_mesh(-1, 0) || shows_mesh(1, 0) ||
        shows_mesh(0, -1) || shows_mesh(0, 1)) {
        discard;
    }
    o_color = texel_at(u_rough, gl_FragCoord.xy);
}
