// The environment behind everything.
#include "gl/host/view.glsl"
#include "lib/display.glsl"
#include "gl/host/environment.glsl"
#include "gl/host/output.glsl"

void main() {
    write_lit(sky_at(gl_FragCoord.xy), 1.0);
}
