// glTF's metallic-roughness model: a Lambert base that gets what the GGX layer over it lets through.
#include "lib/ggx.glsl"
#include "lib/lobe_rays.glsl"

struct Pbr {
    vec3 normal;
    vec3 to_eye;
    float n_dot_v;
    float roughness;
    vec3 diffuse;
    vec3 f0;
    float f90;
    vec3 gain;
    vec3 reflectance;
};

// `dielectric` is the reflectance of the non-metal, head on in .rgb and grazing in .a; `metal` is
// that of the metal, head on.
Pbr pbr_surface(vec3 position, vec3 normal, vec3 color, vec2 metallic_roughness, vec4 dielectric,
                vec3 metal) {
    Pbr surface;
    float metallic = metallic_roughness.x;
    surface.normal = normal;
    surface.to_eye = direction_to_eye(position);
    surface.n_dot_v = clamp(dot(normal, surface.to_eye), 1e-4, 1.0);
    surface.roughness = metallic_roughness.y;
    vec2 albedo = ggx_albedo(surface.roughness, surface.n_dot_v);
    vec3 coat = ggx_reflectance(dielectric.rgb, dielectric.a, albedo);
#ifdef LOBE_RAYS
    coat += min(dielectric.rgb / 0.04, 1.0) * (1.0 - dielectric.rgb) * albedo.x *
            schlick_shortfall(surface.roughness, surface.n_dot_v);
#endif
    surface.diffuse = color * ((1.0 - metallic) * (1.0 - max(coat.r, max(coat.g, coat.b))));
    surface.f0 = mix(dielectric.rgb, metal, metallic);
    surface.f90 = mix(dielectric.a, 1.0, metallic);
    surface.gain = ggx_gain(surface.f0, albedo);
    surface.reflectance = mix(coat, ggx_reflectance(metal, 1.0, albedo), metallic);
    return surface;
}

vec3 halfway_between(vec3 to_light, vec3 to_eye) {
    vec3 halfway = to_light + to_eye;
    return halfway * inversesqrt(max(dot(halfway, halfway), 1e-12));
}

// `lobe` is as from ggx_lobe.
vec3 reflect_lobe(Pbr surface, float lobe, float n_dot_l, float l_dot_h) {
    vec3 fresnel = mix(surface.f0, vec3(surface.f90), schlick_weight(l_dot_h));
    return (surface.diffuse + fresnel * surface.gain * lobe) * n_dot_l;
}

// The radiance under a white light of intensity pi.
vec3 reflect_light(Pbr surface, vec3 to_light) {
    float n_dot_l = clamp(dot(surface.normal, to_light), 0.0, 1.0);
    vec3 halfway = halfway_between(to_light, surface.to_eye);
    float roughness = max(surface.roughness, LEAST_ROUGHNESS);
    float lobe = ggx_lobe(roughness * roughness, dot(surface.normal, halfway), surface.n_dot_v, n_dot_l);
    return reflect_lobe(surface, lobe, n_dot_l, dot(to_light, halfway));
}

// The far light in the lobe. A rough one leans from the mirror direction towards the normal.
vec3 mirrored_light(vec3 normal, vec3 to_eye, float roughness) {
    float alpha = roughness * roughness;
    vec3 peak = mix(normal, reflect(-to_eye, normal), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha));
    return far_radiance(peak, roughness);
}

vec2 grey_fresnel(Pbr surface) {
    return vec2(dot(surface.f0, vec3(1.0 / 3.0)), surface.f90);
}

vec3 mirrored_light(Pbr surface) {
#ifdef LOBE_RAYS
    return light_in_lobe(frame_around(surface.normal), surface.to_eye,
                         vec2(surface.roughness * surface.roughness), grey_fresnel(surface));
#else
    return mirrored_light(surface.normal, surface.to_eye, surface.roughness);
#endif
}

vec3 reflect_far_lobe(Pbr surface, vec3 mirrored, Openness open) {
    vec3 albedo = surface.diffuse + surface.reflectance;
    vec3 irradiance = far_irradiance(surface.normal);
#ifdef OCCLUSION_IMAGE
    mirrored = mirrored * mix(vec3(open.mirror), open.direct, surface.roughness) +
               irradiance * mirrored_scenery(open, albedo) * mix(1.0 - open.mirror, open.hidden, surface.roughness);
#endif
    return surface.diffuse * irradiance * with_bounces(open, albedo) + surface.reflectance * mirrored;
}

vec3 reflect_far_light(Pbr surface, Openness open) {
    return reflect_far_lobe(surface, mirrored_light(surface), open);
}
