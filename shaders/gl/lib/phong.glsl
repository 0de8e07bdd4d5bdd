// The Phong model, or with BLINN the Blinn-Phong one.
struct Phong {
    vec3 normal;
    vec3 to_eye;
    vec3 ambient;
    vec3 diffuse;
    vec3 specular;
};

Phong phong_surface(vec3 position, vec3 normal, vec3 color) {
    Phong surface = Phong(normal, direction_to_eye(position),
                          u_material.phong_ambient * color, u_material.phong_diffuse * color,
                          u_material.phong_specular.rgb);
#ifdef AMBIENT_MAP
    surface.ambient = u_material.phong_ambient * plain_color().rgb * AMBIENT_MAP.rgb;
#endif
#ifdef SPECULAR_COLOR_MAP
    surface.specular *= SPECULAR_COLOR_MAP.rgb;
#endif
    return surface;
}

// The radiance under a white light of intensity pi.
vec3 reflect_light(Phong surface, vec3 to_light) {
    float n_dot_l = max(dot(surface.normal, to_light), 0.0);
#ifdef BLINN
    float closeness = dot(surface.normal, unit(to_light + surface.to_eye));
#else
    float closeness = dot(surface.to_eye, reflect(-to_light, surface.normal));
#endif
    float highlight = pow(clamp(closeness, 1e-20, 1.0), u_material.shininess);
    return surface.diffuse * n_dot_l + surface.specular * (n_dot_l > 0.001 ? highlight : 0.0);
}

// The constant ambient lights the ambient colour. An environment is many lights, whose highlights
// add up to the share of the hemisphere that one highlight spans.
vec3 reflect_far_light(Phong surface, Openness open) {
    vec3 radiance = surface.ambient * VIEW.ambient.rgb;
#ifdef ENVIRONMENT
#ifdef BLINN
    float power = u_material.shininess;
#else
    float power = 4.0 * u_material.shininess;
#endif
    vec3 mirror = reflect(-surface.to_eye, surface.normal);
    vec3 mirrored = far_radiance(mirror, pow(2.0 / (power + 2.0), 0.25)) - VIEW.ambient.rgb;
    radiance += surface.diffuse * (far_irradiance(surface.normal) - VIEW.ambient.rgb) +
                surface.specular * mirrored * min(8.0 / (power + 4.0), 1.0);
#endif
    return radiance * with_bounces(open, surface.diffuse);
}
