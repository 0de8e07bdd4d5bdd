// Screen-space ambient occlusion: how high the neighbours rise over each pixel's surface, along four
// directions that turn from pixel to pixel. denoise.frag.glsl joins the sixteen turns.
#include "lib/view.glsl"
#include "lib/pattern.glsl"

layout(binding = 0) uniform sampler2D u_relief;
layout(location = 0) uniform vec3 u_creases; // radius in metres, the most in pixels, intensity

layout(location = 0) out vec4 o_open;

const int DIRECTIONS = 4;
const int STEPS = 6;
const float LEAST_RISE = 0.1; // a sine; smooth normals are that far off their triangles'

void main() {
    vec4 here = texelFetch(u_relief, ivec2(gl_FragCoord.xy), 0);
    vec3 position = position_at(gl_FragCoord.xy, here.w);
    float pixel_size = max(position_at(gl_FragCoord.xy + 1.0, here.w).y - position.y, 1e-20);
    float pixels = min(u_creases.x / pixel_size, u_creases.y);
    float radius = pixels * pixel_size;
    float turn = pattern_in_picture();
    float hidden = 0.0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        float angle = 2.0 * PI * (float(direction) + turn) / float(DIRECTIONS);
        float highest = 0.0;
        for (int at = 0; at < STEPS; at++) {
            float share = (float(at) + fract(5.0 * turn + 0.25 * float(direction))) / float(STEPS);
            vec2 offset = round(vec2(cos(angle), sin(angle)) * (1.0 + share * share * pixels));
            vec2 other = clamp(gl_FragCoord.xy + offset, vec2(0.5), VIEW.size.xy - 0.5);
            float z = texelFetch(u_relief, ivec2(other), 0).w;
            vec3 towards = position_at(other, z) - position;
            float gap = max(length(towards), 1e-20);
            float rise = (dot(towards, here.xyz) / gap - LEAST_RISE) / (1.0 - LEAST_RISE);
            highest = max(highest, z == 0.0 ? 0.0 : rise * clamp(2.0 - gap / radius, 0.0, 1.0));
        }
        hidden += highest / float(DIRECTIONS);
    }
    o_open = vec4(here.w == 0.0 ? 1.0 : pow(max(1.0 - hidden, 1e-4), 1.5 * u_creases.z));
}
