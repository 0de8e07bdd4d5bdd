// How much of the far light reaches a surface, from what occlusion.c has found at the pixels'
// centres. OFF_CENTRE is for samples that may show another surface than that.
layout(binding = 23) uniform sampler2D u_relief;
layout(binding = 24) uniform sampler2D u_occlusion;
layout(binding = 28) uniform sampler2D u_hidden;

struct Openness {
    vec3 direct;  // the share of the irradiance that arrives
    float mirror; // the same around the mirror direction
    float hidden; // the share of the hemisphere that the scene covers
    vec3 beyond;  // the irradiance of that part if nothing shaded it, over this surface's
    float floor_share; // of that part
    float likeness;    // how far the rest has the surface's own colour, not the scene's mean
};

// How unlike a surface is to the one at a pixel's centre, in pixels of depth.
float unlikeness(ivec2 pixel, vec3 position, vec3 normal) {
    const float PIXELS_A_RIGHT_ANGLE = 8.0;
    vec4 there = texelFetch(u_relief, pixel, 0);
    float pixel_size = position_at(gl_FragCoord.xy + 1.0, position.z).y - position.y;
    float gap = abs(dot(position_at(vec2(pixel) + 0.5, there.w) - position, there.xyz)) / pixel_size;
    return there.w == 0.0 ? 1e30 : gap + PIXELS_A_RIGHT_ANGLE * (1.0 - dot(there.xyz, normal));
}

ivec2 likest_pixel(vec3 position, vec3 normal) {
    const float CENTRE_BONUS = 0.5;
    ivec2 centre = ivec2(gl_FragCoord.xy);
    ivec2 pixel = centre;
    float least = unlikeness(centre, position, normal) - CENTRE_BONUS;
    for (int side = 0; side < 4; side++) {
        ivec2 offset = (side < 2 ? ivec2(1, 0) : ivec2(0, 1)) * ((side & 1) * 2 - 1);
        ivec2 other = clamp(centre + offset, ivec2(0), ivec2(VIEW.size.xy) - 1);
        float gap = unlikeness(other, position, normal);
        pixel = gap < least ? other : pixel;
        least = min(gap, least);
    }
    return pixel;
}

Openness openness_at(vec3 position, vec3 normal) {
#ifdef OCCLUSION_IMAGE
#ifdef OFF_CENTRE
    ivec2 pixel = likest_pixel(position, normal);
#else
    ivec2 pixel = ivec2(gl_FragCoord.xy);
#endif
    vec4 open = texelFetch(u_occlusion, pixel, 0);
#ifdef SKY_OCCLUSION
    vec4 hidden = texelFetch(u_hidden, pixel, 0);
    vec3 up = VIEW.floor_plane.xyz;
    bool on_floor = dot(normal, up) > 0.99 && dot(vec4(position, 1.0), VIEW.floor_plane) < 1e-3 * position.z;
    float floor_share = min(0.5 * dot(up, up - normal) / max(hidden.a, 1e-3), 1.0);
    return Openness(open.rgb, open.a, hidden.a, hidden.rgb, floor_share, on_floor ? 0.0 : 0.5);
#else
    return Openness(open.rgb, open.a, 1.0 - open.a, vec3(1.0), 0.0, 1.0);
#endif
#else
    return Openness(vec3(1.0), 1.0, 0.0, vec3(0.0), 0.0, 1.0);
#endif
}

vec3 scenery_albedo(Openness open, vec3 own) {
    return mix(mix(VIEW.things.rgb, min(own, 1.0), open.likeness), VIEW.floor_color.rgb, open.floor_share);
}

// What follows gives light as a share of the surface's irradiance under an open sky. What hides
// the sky passes light on again and again, so a white scene in an even light stays white.

// The radiance of a large body in the way, which sees the share `sky` of the sky that it faces.
vec3 lit_body(Openness open, vec3 albedo, float sky) {
    return albedo * open.beyond * sky / max(1.0 - albedo * (1.0 - sky), 1e-3);
}

// A floor stays open where a thing's underside is not.
float body_sky(Openness open) {
    return 1.0 - min(open.hidden * (1.0 - 0.5 * open.floor_share), 1.0);
}

// What a mirror shows of the scene, which is mostly less enclosed than the mirror.
vec3 mirrored_scenery(Openness open, vec3 albedo) {
    return lit_body(open, scenery_albedo(open, albedo), sqrt(max(body_sky(open), 1e-3)));
}

// The irradiance. What is in the way is taken for half a large body and half a small wall, which
// sees half of the surface's sky and otherwise the surface.
vec3 with_bounces(Openness open, vec3 albedo) {
#ifdef OCCLUSION_IMAGE
    albedo = min(albedo, 1.0);
    vec3 other = scenery_albedo(open, albedo);
    vec3 returned = albedo * (0.5 + 0.5 * open.hidden);
    vec3 wall = other * open.direct * (0.5 + returned) / max(1.0 - other * returned * open.hidden, 1e-3);
    return open.direct + open.hidden * 0.5 * (wall + lit_body(open, other, body_sky(open)));
#else
    return vec3(1.0);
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
