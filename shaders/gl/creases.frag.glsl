// Ambient occlusion, before it is denoised.
#include "gl/host/view.glsl"
#include "gl/host/fetch.glsl"

layout(binding = 0) uniform sampler2DArray u_relief;

layout(location = 0) out vec4 o_open;

#define depth_at(pixel) texel_at(u_relief, pixel).w

#include "lib/creases.glsl"

void main() {
    o_open = vec4(open_between_creases(gl_FragCoord.xy, texel_at(u_relief, gl_FragCoord.xy)));
}
