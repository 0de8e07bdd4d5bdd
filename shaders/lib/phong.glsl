// The Phong model, or the Blinn-Phong one.
// After: environment, openness. Host: MATERIAL, an ff_material_record.
struct Phong {
    vec3 normal;
    vec3 to_eye;
    vec3 ambient;
    vec3 diffuse;
    vec3 specular;
};

// The radiance under a white light of intensity pi.
vec3 reflect_phong(IN(Phong) surface, vec3 to_light) {
    real n_dot_l = max(dot(surface.normal, to_light), 0.0);
    real closeness = in_material(FF_BLINN) ? dot(surface.normal, unit(to_light + surface.to_eye))
                                           : dot(surface.to_eye, reflect(-to_light, surface.normal));
    real highlight = pow(clamp(closeness, 1e-20, 1.0), MATERIAL.shininess);
    return surface.diffuse * n_dot_l + surface.specular * select(n_dot_l > 0.001, highlight, real(0.0));
}

// The constant ambient lights the ambient colour. An environment is many lights, whose highlights
// add up to the share of the hemisphere that one highlight spans.
vec3 reflect_far_phong(IN(Phong) surface, IN(Openness) open) {
    vec3 radiance = surface.ambient * VIEW.ambient;
    if (in_view(FF_ENVIRONMENT)) {
        real power = (in_material(FF_BLINN) ? 1.0 : 4.0) * MATERIAL.shininess;
        vec3 mirror = reflect(-surface.to_eye, surface.normal);
        vec3 mirrored = far_radiance(mirror, sqrt(sqrt(2.0 / (power + 2.0)))) - VIEW.ambient;
        radiance += surface.diffuse * (far_irradiance(surface.normal) - VIEW.ambient) +
                    surface.specular * mirrored * min(8.0 / (power + 4.0), 1.0);
    }
    return radiance * with_bounces(open, surface.diffuse) + surface.diffuse * VIEW.room_light;
}
