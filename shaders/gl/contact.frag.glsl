// The share of an even sky that the scene hides from each point of the ground. Along each of several
// directions, one bit for each equal share of the light from horizon to zenith is set when a part
// of the scene covers it.
#include "lib/view.glsl"
#include "lib/pattern.glsl"

layout(binding = 0) uniform sampler2D u_heights; // from below, and beside it from above, upside down
layout(location = 0) uniform vec2 u_to_height;   // texels over the ground = depth * .x + .y

layout(location = 0) out float o_hidden;

const int DIRECTIONS = 12;
const int STEPS = 24;

// The bits under a point `height` up and `reach` away.
uint bits_below(float height, float reach) {
    float sine_squared = height * height / (height * height + reach * reach);
    return (1u << uint(sine_squared * 31.0 + 0.5)) - 1u;
}

void main() {
    int side = textureSize(u_heights, 0).y;
    float turn = pattern_at(ivec2(gl_FragCoord.xy));
    int hidden = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        float angle = radians(360.0) * (float(direction) + turn) / float(DIRECTIONS);
        float shift = fract(5.0 * turn + 0.382 * float(direction));
        uint bits = 0u;
        float inner = 1e-3;
        for (int at = 0; at < STEPS; at++) {
            float share = (float(at) + shift) / float(STEPS);
            float outer = 0.5 + 0.6 * float(side) * share * share;
            ivec2 texel = ivec2(gl_FragCoord.xy + vec2(cos(angle), sin(angle)) * 0.5 * (inner + outer));
            texel = clamp(texel, 0, side - 1);
            float below = texelFetch(u_heights, texel, 0).r;
            float above = 1.0 - texelFetch(u_heights, ivec2(side + texel.x, side - 1 - texel.y), 0).r;
            vec2 heights = max(vec2(below, above) * u_to_height.x + u_to_height.y, 0.0);
            bits |= below < 1.0 ? bits_below(heights.y, inner) & ~bits_below(heights.x, outer) : 0u;
            inner = outer;
        }
        hidden += bitCount(bits);
    }
    vec2 place = 2.0 * gl_FragCoord.xy / float(side) - 1.0;
    o_hidden = float(hidden) / float(31 * DIRECTIONS) * (1.0 - smoothstep(0.45, 0.95, length(place)));
}
