// Light from far away: the constant ambient, and with ENVIRONMENT the prefiltered atlas, in half
// floats or, with RGBP_ATLAS, in bytes. Directions are in the camera's space.
layout(binding = 18) uniform sampler2D u_atlas;
layout(binding = 27) uniform sampler2D u_panorama;

const vec3 LAMBERT_SECTION = vec3(0.25, 0.75, 0.125); // corner, width

// The image's centre faces +X and its three-quarter column +Z.
vec2 panorama_uv(vec3 direction) {
    direction = VIEW.to_environment * direction;
    float level = max(length(direction.xz), 1e-20);
    float turn = atan(direction.z, abs(direction.x) < 1e-20 ? 1e-20 : direction.x);
    return vec2(0.5 + turn / (2.0 * PI), 0.5 - atan(direction.y, level) / PI);
}

// A section is twice as wide as it is high, and has a border of 1/512 of the atlas.
vec3 atlas_section(vec2 uv, vec2 corner, float width) {
    const float BORDER = 1.0 / 512.0;
    vec4 texel = textureLod(u_atlas, corner + BORDER + uv * (vec2(width, 0.5 * width) - 2.0 * BORDER), 0.0);
#ifdef RGBP_ATLAS
    texel.rgb *= 8.0 - 7.0 * texel.a;
    texel.rgb *= texel.rgb;
#endif
    return texel.rgb;
}

// Level 0 is sharp; level i is blurred for a roughness of (2 i) / 11.
vec3 atlas_level(vec2 uv, float level) {
    float width = exp2(-level);
    return atlas_section(uv, vec2(0.0, 1.0 - width), width);
}

// Level 6, for a roughness of 1, has only 6 x 2 texels. The Lambert section holds the same blur.
vec3 atlas_level_after(vec2 uv, float level) {
    float width = 0.5 * exp2(-level);
    vec3 section = level < 5.0 ? vec3(0.0, 1.0 - width, width) : LAMBERT_SECTION;
    return atlas_section(uv, section.xy, section.z);
}

// The mean radiance within a square of `angle` radians, from the source image.
vec3 panorama_radiance(vec3 direction, float angle) {
    float level = log2(max(angle * float(textureSize(u_panorama, 0).y) / PI, 1e-6));
    return VIEW.ambient.rgb + VIEW.ambient.a * textureLod(u_panorama, panorama_uv(direction), level).rgb;
}

// The mean radiance over the GGX lobe around a direction.
vec3 far_radiance(vec3 direction, float roughness) {
    vec3 radiance = VIEW.ambient.rgb;
#ifdef ENVIRONMENT
    vec2 uv = panorama_uv(direction);
    float level = min(5.5 * roughness + max(5.5 * roughness - 5.0, 0.0), 5.999);
    radiance += VIEW.ambient.a *
                mix(atlas_level(uv, floor(level)), atlas_level_after(uv, floor(level)), fract(level));
#endif
    return radiance;
}

// What a white matte surface that faces this way shows.
vec3 far_irradiance(vec3 normal) {
    vec3 irradiance = VIEW.ambient.rgb;
#ifdef ENVIRONMENT
    irradiance += VIEW.ambient.a * atlas_section(panorama_uv(normal), LAMBERT_SECTION.xy, LAMBERT_SECTION.z);
#endif
    return irradiance;
}
