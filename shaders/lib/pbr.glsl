// glTF's metallic-roughness model: a Lambert base that gets what the GGX layer over it lets through.
// After: openness, lobe_rays.
struct Pbr {
    vec3 normal;
    vec3 to_eye;
    real n_dot_v;
    real roughness;
    vec3 diffuse;
    vec3 f0;
    real f90;
    vec3 gain;
    vec3 reflectance;
};

// `dielectric` is the reflectance of the non-metal, head on in .xyz and grazing in .w; `metal` is
// that of the metal, head on.
void make_pbr(INOUT(Pbr) surface, vec3 to_eye, vec3 normal, vec3 color, vec2 metallic_roughness,
              vec4 dielectric, vec3 metal) {
    real metallic = metallic_roughness.x;
    surface.normal = normal;
    surface.to_eye = to_eye;
    surface.n_dot_v = clamp(dot(normal, to_eye), 1e-4, 1.0);
    surface.roughness = metallic_roughness.y;
    vec2 albedo = ggx_albedo(surface.roughness, surface.n_dot_v);
    vec3 coat = ggx_reflectance(vec3(dielectric), dielectric.w, albedo);
    if (in_view(FF_LOBE_RAYS)) {
        coat += min(vec3(dielectric) / 0.04, 1.0) * (1.0 - vec3(dielectric)) * albedo.x *
                schlick_shortfall(surface.roughness, surface.n_dot_v);
    }
    surface.diffuse = color * ((1.0 - metallic) * (1.0 - largest(coat)));
    surface.f0 = mix(vec3(dielectric), metal, metallic);
    surface.f90 = mix(dielectric.w, 1.0, metallic);
    surface.gain = ggx_gain(surface.f0, albedo);
    surface.reflectance = mix(coat, ggx_reflectance(metal, 1.0, albedo), metallic);
}

// The non-metal of core PBR, whose `specular` is 0 or 1.
vec4 core_dielectric(real specular) {
    return vec4(vec3(0.04 * specular), specular);
}

vec3 halfway_between(vec3 to_light, vec3 to_eye) {
    vec3 halfway = to_light + to_eye;
    return halfway * inversesqrt(max(dot(halfway, halfway), 1e-12));
}

// `lobe` is as from ggx_lobe.
vec3 reflect_lobe(IN(Pbr) surface, real lobe, real n_dot_l, real l_dot_h) {
    vec3 fresnel = mix(surface.f0, vec3(surface.f90), schlick_weight(l_dot_h));
    return (surface.diffuse + fresnel * surface.gain * lobe) * n_dot_l;
}

// The radiance under a white light of intensity pi.
vec3 reflect_pbr(IN(Pbr) surface, vec3 to_light) {
    real n_dot_l = clamp(dot(surface.normal, to_light), 0.0, 1.0);
    vec3 halfway = halfway_between(to_light, surface.to_eye);
    real roughness = max(surface.roughness, LEAST_ROUGHNESS);
    real lobe = ggx_lobe(roughness * roughness, dot(surface.normal, halfway), surface.n_dot_v, n_dot_l);
    return reflect_lobe(surface, lobe, n_dot_l, dot(to_light, halfway));
}

// The far light in the lobe. A rough one leans from the mirror direction towards the normal.
vec3 blurred_light(vec3 normal, vec3 to_eye, real roughness) {
    real alpha = roughness * roughness;
    real rest = max(1.0 - alpha, 0.0);
    return far_radiance(mix(normal, reflect(-to_eye, normal), rest * (sqrt(rest) + alpha)), roughness);
}

vec2 grey_fresnel(IN(Pbr) surface) {
    return vec2(total(surface.f0) / 3.0, surface.f90);
}

vec3 mirrored_light(IN(Pbr) surface) {
    if (!in_view(FF_ENVIRONMENT)) {
        return VIEW.ambient;
    }
    if (in_view(FF_LOBE_RAYS)) {
        return light_in_lobe(frame_around(surface.normal), surface.to_eye,
                             vec2(surface.roughness * surface.roughness), grey_fresnel(surface));
    }
    return blurred_light(surface.normal, surface.to_eye, surface.roughness);
}

vec3 reflect_far_lobe(IN(Pbr) surface, vec3 mirrored, IN(Openness) open) {
    vec3 irradiance = far_irradiance(surface.normal);
    if (in_view(FF_OCCLUSION)) {
        vec3 albedo = surface.diffuse + surface.reflectance;
        vec3 scenery = irradiance * mirrored_scenery(open, albedo) + VIEW.room_light;
        mirrored = mirrored * mix(vec3(open.mirror), open.direct, surface.roughness) +
                   scenery * mix(1.0 - open.mirror, open.hidden, surface.roughness);
        irradiance = irradiance * with_bounces(open, albedo) + VIEW.room_light;
    }
    return surface.diffuse * irradiance + surface.reflectance * mirrored;
}
