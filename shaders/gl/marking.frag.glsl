// One unlit colour.
#include "lib/view.glsl"
#include "lib/srgb.glsl"
#include "lib/output.glsl"

layout(location = 0) uniform vec4 u_color;

void main() {
    write_unlit(u_color.rgb, u_color.a);
}
