// The shadow on an invisible floor. Its material's features are FF_PHONG alone.
// After: lights, ground_alpha. Host: EFFECTS, and `real contact_texel(vec2 uv)`, bilinear, of contact.glsl's map.

// The floor's normal and depth at a pixel; zeros where it is not seen.
vec4 ground_relief(vec2 pixel) {
    vec3 up = vec3(EFFECTS.to_ground[2]);
    vec3 start = position_at(pixel, 0.0);
    real descent = -dot(position_at(pixel, 1.0) - start, up);
    real height = dot(start, up) + EFFECTS.to_ground[2].w;
    return select(descent >= 1e-6 && height > 0.0, vec4(up, height / descent), vec4(0.0));
}

// The alpha of the black that stands for the light which is lost. `z` is from ground_relief.
real ground_shadow(vec2 pixel, real z) {
    vec3 up = vec3(EFFECTS.to_ground[2]);
    Site site;
    site.position = position_at(pixel, z);
    site.face = up;
    site.bulge = vec3(0.0);
    site.setup = 0.0;
    Surface white;
    white.phong.normal = up;
    white.phong.to_eye = up;
    white.phong.diffuse = vec3(1.0);
    white.phong.specular = vec3(0.0);
    vec3 far = far_irradiance(up) + 1e-9;
    vec3 open = reflect_lights(white, site, false);
    vec3 arrives = in_view(FF_SHADOWS) ? reflect_lights(white, site, true) : open;
    if (in_view(FF_SKY_OCCLUSION)) {
        arrives += far * openness_at(pixel, site.position, up).direct;
    } else {
        arrives = (arrives + far) * (1.0 - EFFECTS.solidity * contact_texel(vec2(moved(ROWS(EFFECTS.to_ground), site.position))));
    }
    return ground_alpha(site.position, max(1.0 - total(arrives) / total(far + open), 0.0));
}
