// The shadow on an invisible floor, as black that covers by the share of light that is lost.
// With RELIEF_IMAGE it writes the floor's normal and depth instead.
#define MATERIAL_FEATURES FF_PHONG
#include "gl/host/view.glsl"
ff_material_record MATERIAL;
#define object_row(row) vec4(0.0)
#include "gl/host/lights.glsl"

layout(binding = 0) uniform sampler2D u_contact;
#define contact_texel(uv) textureLod(u_contact, uv, 0.0).r

#include "lib/display.glsl"
#include "lib/ground_alpha.glsl"
#include "lib/ground.glsl"

layout(location = 0) out vec4 o_color;

void main() {
    o_color = ground_relief(gl_FragCoord.xy);
    if (o_color.w == 0.0) {
        discard;
    }
#ifndef RELIEF_IMAGE
    MATERIAL.shininess = 1.0;
    find_lamps(o_color.w);
    o_color = vec4(0.0, 0.0, 0.0, ground_shadow(gl_FragCoord.xy, o_color.w));
#endif
}
