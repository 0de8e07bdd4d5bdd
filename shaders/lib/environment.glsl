// Light from far away: the constant ambient, and an environment.
// After: view. Host: `vec4 atlas_texel(vec2 uv)`, bilinear, and
// `vec3 panorama_texel(vec2 uv, real level)`, trilinear and repeating in u.

// The image's centre faces +X and its three-quarter column +Z.
vec2 panorama_uv(vec3 direction) {
    direction = turned(ROWS(VIEW.to_environment), direction);
    real level = max(length(vec2(direction.x, direction.z)), 1e-20);
    real turn = atan(direction.z, select(abs(direction.x) < 1e-20, real(1e-20), direction.x));
    return vec2(0.5 + turn * (0.5 / PI), 0.5 - atan(direction.y, level) * (1.0 / PI));
}

// A section, given by its corner and width, is twice as wide as it is high, and has a border of
// 1/512 of the atlas.
vec3 atlas_section(vec2 uv, vec3 section) {
    const float BORDER = 1.0 / 512.0;
    vec4 texel = atlas_texel(vec2(section) + BORDER + uv * (vec2(section.z, 0.5 * section.z) - 2.0 * BORDER));
    vec3 light = vec3(texel);
    if (in_view(FF_RGBP_ATLAS)) {
        light *= 8.0 - 7.0 * texel.w;
        light *= light;
    }
    return light;
}

vec3 lambert_section() {
    return vec3(0.25, 0.75, 0.125);
}

// The mean radiance within a square of `angle` radians, from the source image.
vec3 panorama_radiance(vec3 direction, real angle) {
    real level = log2(max(angle * (VIEW.panorama_rows / PI), 1e-6));
    return VIEW.ambient + VIEW.environment_intensity * panorama_texel(panorama_uv(direction), level);
}

// The mean radiance over the GGX lobe around a direction. Level 0 of the atlas is sharp, and level
// i is blurred for a roughness of (2 i) / 11. Level 6 has only 6 x 2 texels, but the Lambert
// section holds the same blur.
vec3 far_radiance(vec3 direction, real roughness) {
    if (!in_view(FF_ENVIRONMENT)) {
        return VIEW.ambient;
    }
    vec2 uv = panorama_uv(direction);
    real level = clamp(5.5 * roughness + max(5.5 * roughness - 5.0, 0.0), 0.0, 5.999);
    real sharper = floor(level);
    real width = real(whole(64u) >> whole(sharper)) * (1.0 / 64.0);
    vec3 next = select(sharper < 5.0, vec3(0.0, 1.0 - 0.5 * width, 0.5 * width), lambert_section());
    return VIEW.ambient + VIEW.environment_intensity * mix(atlas_section(uv, vec3(0.0, 1.0 - width, width)),
                                                           atlas_section(uv, next), level - sharper);
}

// What a white matte surface that faces this way shows.
vec3 far_irradiance(vec3 normal) {
    if (!in_view(FF_ENVIRONMENT)) {
        return VIEW.ambient;
    }
    return VIEW.ambient + VIEW.environment_intensity * atlas_section(panorama_uv(normal), lambert_section());
}

// The environment as a background; at full resolution if there is the source image. The level
// follows the angle that a pixel spans, which has no seam, unlike the coordinates.
vec3 sky_at(vec2 pixel) {
    vec3 ray = position_at(pixel, 1.0);
    vec3 direction = -direction_to_eye(ray);
    if (!in_view(FF_PANORAMA)) {
        return far_radiance(direction, 0.0);
    }
    vec3 right = -direction_to_eye(position_at(pixel + vec2(1.0, 0.0), 1.0));
    vec3 below = -direction_to_eye(position_at(pixel + vec2(0.0, 1.0), 1.0));
    return panorama_radiance(direction, sqrt(length(right - direction) * length(below - direction)));
}
