// One unlit colour.
#include "gl/host/view.glsl"
#include "lib/display.glsl"
#include "gl/host/output.glsl"

layout(location = 0) uniform vec4 u_color;

void main() {
    write_unlit(u_color.rgb, u_color.a);
}
