// What is at each pixel's centre, without light. With no image defined it only writes depth.
#include "lib/material.glsl"
#include "lib/ids.glsl"
#include "lib/peel.glsl"

#if defined(NORMAL_IMAGE) || defined(RELIEF_IMAGE)
layout(location = 0) out vec4 o_normal;
#endif
#ifdef ALBEDO_IMAGE
layout(location = 1) out vec4 o_albedo;
#endif

void main() {
    vec3 position = fragment_position();
    vec3 normal = smooth_normal(position);
#if defined(RELIEF_IMAGE)
    o_normal = vec4(normal, position.z);
#elif defined(NORMAL_IMAGE)
    // A sliver's pixel may lie far outside it, where its attributes can be anything, NaN too.
    normal = shading_normal(position, normal);
    normal = dot(normal, normal) > 0.5 ? normal : direction_to_eye(position_at(gl_FragCoord.xy, 1.0));
    o_normal = vec4(VIEW.to_world * normal, 0.0);
#endif
    vec4 color = base_color();
#ifdef BLENDED
#if defined(PEEL) || defined(FAINT_TOO)
    bool absent = color.a <= 0.0;
#else
    bool absent = color.a < VIEW.settings.y;
#endif
    if (absent) {
        discard;
    }
#endif
    color = min(max(color, 0.0), 3.4e38);
#if defined(ALBEDO_IMAGE) && defined(PHONG)
    o_albedo = color * vec4(u_material.phong_diffuse, 1.0);
#elif defined(ALBEDO_IMAGE)
    o_albedo = color;
#endif
    write_ids();
    peel();
}
