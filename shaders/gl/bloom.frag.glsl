// The colour of the pixels that are bright enough to glow.
#include "lib/view.glsl"
#include "lib/drawn.glsl"

layout(location = 0) uniform vec2 u_bloom; // threshold, intensity

layout(location = 0) out vec4 o_glow;

void main() {
    vec3 color = drawn_lit().rgb + drawn_unlit().rgb;
    bool bright = dot(color, vec3(0.2126, 0.7152, 0.0722)) > u_bloom.x;
    o_glow = vec4(bright ? min(color * u_bloom.y, 65000.0) : vec3(0.0), 0.0);
}
