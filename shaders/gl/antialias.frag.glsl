// Smooths edges in the finished picture.
#include "gl/host/dialect.glsl"
#include "gl/host/fetch.glsl"

layout(binding = 0) uniform sampler2DArray u_picture;

layout(location = 0) out vec4 o_color;

#define picture_at(pixel) texel_beside(u_picture, ivec2(round(pixel - gl_FragCoord.xy)))
#define value_at(pixel) value_of(picture_at(pixel))

#include "lib/antialias.glsl"

void main() {
    vec2 pixel = gl_FragCoord.xy;
    o_color = picture_at(pixel);
    float here = value_of(o_color);
    vec4 around = vec4(value_at(pixel - vec2(1, 0)), value_at(pixel + vec2(1, 0)),
                       value_at(pixel - vec2(0, 1)), value_at(pixel + vec2(0, 1)));
    if (is_edge(here, around)) {
        o_color = smooth_edge(pixel, here, around);
    }
}
