// Shades a surface as it is drawn.
#include "gl/host/material.glsl"
#define object_row(row) v_object[row]
#include "gl/host/lights.glsl"
#include "gl/host/output.glsl"
#include "gl/host/ids.glsl"
#include "gl/host/peel.glsl"

layout(binding = 24) uniform sampler2DArray u_backdrop;
#define backdrop_texel(uv, level) textureLod(u_backdrop, vec3(uv, LAYER), level)

#include "lib/thin_film.glsl"
#include "lib/shade.glsl"

void main() {
    Point point = read_point();
    vec3 bulge = smooth_bulge(point.normal, length(dFdx(point.position)) + length(dFdy(point.position)),
                              length(dFdx(point.normal)) + length(dFdy(point.normal)));
    discard_holes(point);
    peel();
    find_lamps(point.position.z);
    Site site = Site(point.position, point.face, bulge, float(v_numbers.z));
    vec4 color = shade(Fragment(gl_FragCoord.xy, site, point.normal, point.plain, v_scale,
                                shading_normal(point.normal), direction_to_eye(point.position)));
    if (in_material(FF_UNLIT)) {
        write_unlit(color.rgb, color.a);
    } else {
        write_lit(color.rgb, color.a);
    }
    write_ids();
}
