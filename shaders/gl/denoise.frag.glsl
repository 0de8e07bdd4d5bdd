// The mean over a 4 x 4 block, of the pixels that lie on this pixel's surface.
#include "lib/view.glsl"

layout(binding = 0) uniform sampler2D u_relief;
layout(binding = 1) uniform sampler2D u_noisy;

layout(location = 0) out vec4 o_mean;

const float PLANE_PIXELS = 3.0; // how far off the surface's plane a neighbour may be

void main() {
    vec4 here = texelFetch(u_relief, ivec2(gl_FragCoord.xy), 0);
    vec3 position = position_at(gl_FragCoord.xy, here.w);
    float slack = PLANE_PIXELS * (position_at(gl_FragCoord.xy + 1.0, here.w).y - position.y);
    vec4 sum = vec4(0.0);
    float count = 0.0;
    for (int at = 0; at < 16; at++) {
        vec2 other = clamp(gl_FragCoord.xy + vec2(at & 3, at >> 2) - 2.0, vec2(0.5), VIEW.size.xy - 0.5);
        vec4 there = texelFetch(u_relief, ivec2(other), 0);
        float gap = abs(dot(position_at(other, there.w) - position, here.xyz));
        bool alike = other == gl_FragCoord.xy || (gap <= slack && dot(there.xyz, here.xyz) > 0.8);
        sum += alike ? texelFetch(u_noisy, ivec2(other), 0) : vec4(0.0);
        count += float(alike);
    }
    o_mean = sum / count;
}
