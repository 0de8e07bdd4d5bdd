// What is at each pixel's centre, without light. With no image defined it only writes depth.
#include "lib/material.glsl"
#include "lib/ids.glsl"

#ifdef NORMAL_IMAGE
layout(location = 0) out vec4 o_normal; // in the world
#endif
#ifdef ALBEDO_IMAGE
layout(location = 1) out vec4 o_albedo;
#endif
#ifdef SMOOTH_NORMAL_IMAGE
layout(location = 4) out vec4 o_smooth_normal; // in the camera's space, without normal maps
#endif

void main() {
    vec3 position = fragment_position();
    vec3 normal = smooth_normal(position);
#ifdef SMOOTH_NORMAL_IMAGE
    o_smooth_normal = vec4(normal, 0.0);
#endif
#ifdef NORMAL_IMAGE
    o_normal = vec4(VIEW.to_world * shading_normal(position, normal), 0.0);
#endif
    vec4 color = base_color();
#ifdef BLENDED
    if (color.a < VIEW.settings.y) {
        discard;
    }
#endif
#if defined(ALBEDO_IMAGE) && defined(PHONG)
    o_albedo = color * vec4(u_material.phong_diffuse, 1.0);
#elif defined(ALBEDO_IMAGE)
    o_albedo = color;
#endif
    write_ids();
}
