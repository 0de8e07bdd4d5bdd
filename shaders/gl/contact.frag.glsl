// The share of an even sky that the scene hides from each point of the ground.
#include "gl/host/view.glsl"

layout(binding = 0) uniform sampler2D u_heights; // from below, and beside it from above, upside down
layout(location = 0) uniform vec2 u_to_height;   // texels over the ground = depth * .x + .y

layout(location = 0) out float o_hidden;

vec2 heights_at(vec2 texel) {
    int side = textureSize(u_heights, 0).y;
    float below = texelFetch(u_heights, ivec2(texel), 0).r;
    float above = 1.0 - texelFetch(u_heights, ivec2(side + int(texel.x), side - 1 - int(texel.y)), 0).r;
    return below < 1.0 ? max(vec2(below, above) * u_to_height.x + u_to_height.y, 0.0) : vec2(0.0);
}

#include "lib/contact.glsl"

void main() {
    o_hidden = contact_at(gl_FragCoord.xy, float(textureSize(u_heights, 0).y));
}
