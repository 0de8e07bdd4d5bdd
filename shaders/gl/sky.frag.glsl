// The environment behind everything; with PANORAMA from its source image, at full resolution.
#include "lib/view.glsl"
#include "lib/srgb.glsl"
#include "lib/environment.glsl"
#include "lib/output.glsl"

void main() {
    vec3 direction = -direction_to_eye(position_at(gl_FragCoord.xy, 1.0));
#ifdef PANORAMA
    // The level follows the angle that a pixel spans, which has no seam, unlike the coordinates.
    float angle = sqrt(length(dFdx(direction)) * length(dFdy(direction)));
    write_lit(panorama_radiance(direction, angle), 1.0);
#else
    write_lit(far_radiance(direction, 0.0), 1.0);
#endif
}
