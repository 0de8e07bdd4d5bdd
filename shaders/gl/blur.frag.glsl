// Blurs along one axis.
#include "gl/host/fetch.glsl"

layout(binding = 0) uniform sampler2DArray u_image;
layout(location = 0) uniform ivec2 u_axis;

layout(location = 0) out vec4 o_color;

#define source_beside(right, down) texel_beside(u_image, ivec2(right, down))

#include "lib/blur.glsl"

void main() {
    o_color = blurred(u_axis.x, u_axis.y);
}
