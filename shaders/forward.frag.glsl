// Shades a surface as it is drawn, with the same functions as lighting.frag.glsl.
#include "lib/material.glsl"
#include "lib/environment.glsl"
#ifdef PHONG
#include "lib/phong.glsl"
#else
#include "lib/pbr.glsl"
#endif
#include "lib/lights.glsl"
#include "lib/output.glsl"
#include "lib/ids.glsl"

Surface read_surface(vec3 color) {
    vec3 position = fragment_position();
    vec3 normal = shading_normal(position, smooth_normal(position));
#ifdef PHONG
    return phong_surface(position, normal, color, baked_occlusion());
#else
    vec4 dielectric = vec4(u_material.specular_color, 1.0);
#ifdef SPECULAR_COLOR_MAP
    dielectric.rgb *= SPECULAR_COLOR_MAP.rgb;
#endif
    float head_on = (u_material.ior - 1.0) / (u_material.ior + 1.0);
    dielectric.rgb = min(dielectric.rgb * (head_on * head_on), 1.0);
    dielectric *= u_material.specular;
#ifdef SPECULAR_MAP
    dielectric *= SPECULAR_MAP.a;
#endif
    return pbr_surface(position, normal, color, metallic_roughness(), dielectric, baked_occlusion());
#endif
}

void main() {
    vec4 color = base_color();
#ifdef UNLIT
    write_unlit(color.rgb, color.a);
#else
    write_lit(emission() + reflect_all_light(read_surface(color.rgb), v_setup, v_object), color.a);
#endif
    write_ids();
}
