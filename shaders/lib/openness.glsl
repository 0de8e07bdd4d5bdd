// How much of the far light reaches a surface, from what creases.glsl and sky_occlusion.glsl have
// found at the pixels' centres.
// After: view. Host, for a pixel within the view: `vec4 relief_at(vec2)`, the smooth normal and the
// depth or zeros; `vec4 occlusion_at(vec2)` and `vec4 hidden_at(vec2)`.
struct Openness {
    vec3 direct;      // the share of the irradiance that arrives
    real mirror;      // the same around the mirror direction
    real hidden;      // the share of the hemisphere that the scene covers
    vec3 beyond;      // the irradiance of that part if nothing shaded it, over this surface's
    real floor_share; // of that part
    real likeness;    // how far the rest has the surface's own colour, not the scene's mean
};

// How unlike a surface is to the one at a pixel's centre, in pixels of depth.
real unlikeness(vec2 pixel, vec3 position, vec3 normal) {
    const float PIXELS_A_RIGHT_ANGLE = 8.0;
    vec4 there = relief_at(pixel);
    real gap = abs(dot(position_at(pixel, there.w) - position, vec3(there))) / pixel_size_at(position.z);
    return select(there.w == 0.0, real(1e30), gap + PIXELS_A_RIGHT_ANGLE * (1.0 - dot(vec3(there), normal)));
}

// For a sample that may show another surface than its pixel's centre does.
vec2 likest_pixel(vec2 centre, vec3 position, vec3 normal) {
    const float CENTRE_BONUS = 0.5;
    vec2 pixel = centre;
    real least = unlikeness(centre, position, normal) - CENTRE_BONUS;
    for (int side = 0; side < 4; side++) {
        float way = float((side & 1) * 2 - 1);
        vec2 other = within_view(centre + (side < 2 ? vec2(way, 0.0) : vec2(0.0, way)));
        real gap = unlikeness(other, position, normal);
        pixel = select(gap < least, other, pixel);
        least = min(gap, least);
    }
    return pixel;
}

Openness openness_at(vec2 pixel, vec3 position, vec3 normal) {
    Openness open;
    open.direct = vec3(1.0);
    open.mirror = 1.0;
    open.hidden = 0.0;
    open.beyond = vec3(1.0);
    open.floor_share = 0.0;
    open.likeness = 1.0;
    if (!in_view(FF_OCCLUSION)) {
        return open;
    }
    pixel = within_view(floor(pixel) + 0.5);
    if (in_view(FF_OFF_CENTRE)) {
        pixel = likest_pixel(pixel, position, normal);
    }
    vec4 found = occlusion_at(pixel);
    open.direct = vec3(found);
    open.mirror = found.w;
    open.hidden = 1.0 - found.w;
    if (in_view(FF_SKY_OCCLUSION)) {
        vec4 hidden = hidden_at(pixel);
        vec3 up = vec3(VIEW.floor_plane);
        mask on_floor = dot(normal, up) > 0.99 && dot(position, up) + VIEW.floor_plane.w < 1e-3 * position.z;
        open.hidden = hidden.w;
        open.beyond = vec3(hidden);
        open.floor_share = min(0.5 * dot(up, up - normal) / max(hidden.w, 1e-3), 1.0);
        open.likeness = select(on_floor, real(0.0), real(0.5));
    }
    return open;
}

vec3 scenery_albedo(IN(Openness) open, vec3 own) {
    return mix(mix(VIEW.things, min(own, 1.0), open.likeness), VIEW.floor_color, open.floor_share);
}

// What follows gives light as a share of the surface's irradiance under an open sky. What hides
// the sky passes light on again and again, so a white scene in an even light stays white.

// The radiance of a large body in the way, which sees the share `sky` of the sky that it faces.
vec3 lit_body(IN(Openness) open, vec3 albedo, real sky) {
    return albedo * open.beyond * sky / max(1.0 - albedo * (1.0 - sky), 1e-3);
}

// A floor stays open where a thing's underside is not.
real body_sky(IN(Openness) open) {
    return 1.0 - min(open.hidden * (1.0 - 0.5 * open.floor_share), 1.0);
}

// A room's bounced light follows from its openings and not from what one surface sees, so there
// these estimates give way to VIEW.room_light.
float outdoors() {
    return VIEW.daylight * VIEW.daylight;
}

// What a mirror shows of the scene, which is mostly less enclosed than the mirror.
vec3 mirrored_scenery(IN(Openness) open, vec3 albedo) {
    return lit_body(open, scenery_albedo(open, albedo), sqrt(max(body_sky(open), 1e-3))) * outdoors();
}

// The irradiance. What is in the way is taken for half a large body and half a small wall, which
// sees half of the surface's sky and otherwise the surface.
vec3 with_bounces(IN(Openness) open, vec3 albedo) {
    if (!in_view(FF_OCCLUSION)) {
        return vec3(1.0);
    }
    albedo = min(albedo, 1.0);
    vec3 other = scenery_albedo(open, albedo);
    vec3 returned = albedo * (0.5 + 0.5 * open.hidden);
    vec3 wall = other * open.direct * (0.5 + returned) / max(1.0 - other * returned * open.hidden, 1e-3);
    return open.direct + open.hidden * (0.5 * outdoors()) * (wall + lit_body(open, other, body_sky(open)));
}
