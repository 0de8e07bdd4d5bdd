// The share of far light that reaches a solid surface: in .rgb of what it scatters, and in .a of
// what it mirrors. OFF_CENTRE is for samples that may show another surface than the pixel's centre.
layout(binding = 23) uniform sampler2D u_relief;
layout(binding = 24) uniform sampler2D u_occlusion;

vec4 openness_at(float z) {
#ifdef OCCLUSION_IMAGE
    ivec2 pixel = ivec2(gl_FragCoord.xy);
#ifdef OFF_CENTRE
    ivec2 centre = pixel;
    float least = 0.25 * abs(texelFetch(u_relief, pixel, 0).w - z);
    for (int side = 0; side < 4; side++) {
        ivec2 offset = (side < 2 ? ivec2(1, 0) : ivec2(0, 1)) * ((side & 1) * 2 - 1);
        ivec2 other = clamp(centre + offset, ivec2(0), ivec2(VIEW.size.xy) - 1);
        float gap = abs(texelFetch(u_relief, other, 0).w - z);
        pixel = gap < least ? other : pixel;
        least = min(gap, least);
    }
#endif
    return texelFetch(u_occlusion, pixel, 0);
#else
    return vec4(1.0);
#endif
}

// What hides the sky is taken to look like the surface itself, and to pass light on again and
// again. So a white scene in an even light stays white.
vec3 with_bounces(vec3 open, vec3 albedo) {
#ifdef OCCLUSION_IMAGE
    return open / max(1.0 - min(albedo, 1.0) * (1.0 - open), 1e-3);
#else
    return open;
#endif
}

// A model's occlusion map stands in for shadows that the sky maps really find.
float unbaked(float occlusion) {
#ifdef SKY_OCCLUSION
    return 1.0;
#else
    return occlusion;
#endif
}
