// The mean over the neighbours that lie on each pixel's surface.
#include "gl/host/view.glsl"
#include "gl/host/fetch.glsl"

layout(binding = 0) uniform sampler2DArray u_relief;
layout(binding = 1) uniform sampler2DArray u_noisy;

layout(location = 0) out vec4 o_mean;

#define relief_beside(right, down) texel_beside(u_relief, ivec2(right, down))
#define source_beside(right, down) texel_beside(u_noisy, ivec2(right, down))

#include "lib/denoise.glsl"

void main() {
    o_mean = denoised(gl_FragCoord.xy);
}
