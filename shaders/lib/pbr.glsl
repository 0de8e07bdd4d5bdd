// glTF's metallic-roughness model: a Lambert base that gets what the GGX layer over it lets through.
#include "lib/ggx.glsl"

struct Surface {
    vec3 position;
    vec3 normal;
    vec3 to_eye;
    float n_dot_v;
    float roughness;
    vec3 diffuse;
    vec3 f0;
    float f90;
    vec3 gain;
    vec3 reflectance;
    float occlusion; // of far light
};

// `dielectric` is the reflectance of the non-metal, head on in .rgb and grazing in .a.
Surface pbr_surface(vec3 position, vec3 normal, vec3 color, vec2 metallic_roughness,
                    vec4 dielectric, float occlusion) {
    Surface surface;
    float metallic = metallic_roughness.x;
    surface.position = position;
    surface.normal = normal;
    surface.to_eye = direction_to_eye(position);
    surface.n_dot_v = clamp(dot(normal, surface.to_eye), 1e-4, 1.0);
    surface.roughness = metallic_roughness.y;
    vec2 albedo = ggx_albedo(surface.roughness, surface.n_dot_v);
    vec3 coat = ggx_reflectance(dielectric.rgb, dielectric.a, albedo);
    surface.diffuse = color * ((1.0 - metallic) * (1.0 - max(coat.r, max(coat.g, coat.b))));
    surface.f0 = mix(dielectric.rgb, color, metallic);
    surface.f90 = mix(dielectric.a, 1.0, metallic);
    surface.gain = ggx_gain(surface.f0, albedo);
    surface.reflectance = mix(coat, ggx_reflectance(color, 1.0, albedo), metallic);
    surface.occlusion = occlusion;
    return surface;
}

// The radiance under a white light of intensity pi.
vec3 reflect_light(Surface surface, vec3 to_light) {
    float n_dot_l = clamp(dot(surface.normal, to_light), 0.0, 1.0);
    vec3 halfway = to_light + surface.to_eye;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    float roughness = max(surface.roughness, LEAST_ROUGHNESS);
    float lobe = ggx_lobe(roughness * roughness, dot(surface.normal, halfway), surface.n_dot_v, n_dot_l);
    vec3 fresnel = mix(surface.f0, vec3(surface.f90), schlick_weight(dot(to_light, halfway)));
    return (surface.diffuse + fresnel * surface.gain * lobe) * n_dot_l;
}

vec3 reflect_far_light(Surface surface) {
    // A rough lobe leans from the mirror direction towards the normal.
    vec3 mirror = reflect(-surface.to_eye, surface.normal);
    float alpha = surface.roughness * surface.roughness;
    vec3 peak = mix(surface.normal, mirror, (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha));
    return (surface.diffuse * far_irradiance(surface.normal) +
            surface.reflectance * far_radiance(peak, surface.roughness)) * surface.occlusion;
}
