// The shadow of a light that has a size, from the map of its centre. The obstacles around a point
// tell how wide the penumbra is there, and the map is averaged over that width.
// An obstacle's `gap` is its distance before the surface: in metres under parallel light, and else
// over its distance from the lamp. The penumbra is the light's shape times that gap.
// After: shadows.
CONSTANT int SEARCH_TAPS = 32;
CONSTANT int PENUMBRA_TAPS = 48;
CONSTANT float WIDEST_LAMP_GAP = 1.5;
// An obstacle that is too close to the surface to hide the light from where it is does not count.
// This is the share of that least gap at which the line is drawn.
CONSTANT float CONE_SLACK = 0.4;

// Keeps the surface's plane: the offset moves along the ray, or nearly so where that grazes it.
vec3 onto_surface(vec3 offset, vec3 ray, vec3 normal) {
    const float STEEP_ENOUGH = 0.25;
    real facing = dot(normal, ray);
    real lack = max(STEEP_ENOUGH - abs(facing), 0.0);
    vec3 way = ray + normal * select(facing < 0.0, -lack, lack);
    return offset - way * (dot(normal, offset) / dot(normal, way));
}

// By the golden angle.
vec2 next_on_spiral(vec2 way) {
    return vec2(dot(way, vec2(-0.7373689, 0.6754903)), dot(way, vec2(-0.6754903, -0.7373689)));
}

// The light is the disc that `across` and `along` span, in the camera's space; that of a parallel
// light is a metre away. It is 1 where it is not `wanted`.
real soft_shadow_at(int shadow, IN(Site) site, vec3 across, vec3 along, mask wanted) {
    if (SHADOW(shadow).count == 0) {
        return 1.0;
    }
    bool parallel = SHADOW(shadow).kind == FF_SHADOW_PARALLEL;
    vec3 normal = turned(ROWS(SHADOW(shadow).to_light), site.face);
    vec3 point = point_under_light(shadow, site, normal);
    vec3 ray = parallel ? vec3(0.0, 0.0, 1.0) : unit(point);
    across = onto_surface(turned(ROWS(SHADOW(shadow).to_light), across), ray, normal);
    along = onto_surface(turned(ROWS(SHADOW(shadow).to_light), along), ray, normal);
    real widest = parallel ? clamp(point.z - SHADOW(shadow).near, 0.0, SHADOW(shadow).longest_gap) : real(WIDEST_LAMP_GAP);

    vec2 way = vec2(1.0, 0.0);
    vec2 gaps = vec2(0.0); // their sum, and their count
    for (int tap = 0; tap < SEARCH_TAPS; tap++) {
        real reach = widest * (float(tap * tap) / float(SEARCH_TAPS * SEARCH_TAPS));
        way = next_on_spiral(way);
        MapPlace at = place_in_shadow(shadow, point + (across * way.x + along * way.y) * reach, normal, site.position, 0.0, wanted);
        if (some(at.held)) {
            vec2 within = at.place - floor(at.place);
            real found = shadow_texels(shadow, at.map, first_texel(at.place), at.held).rows[1].y + dot(within, at.slope);
            real gap = parallel ? found - at.nearness : found / at.nearness - 1.0;
            // It fades in, so that the width does not jump as a tap meets an obstacle's edge.
            real weight = select(at.held && gap > 0.0, clamp(2.0 * (gap / max(reach, 1e-12) - CONE_SLACK), 0.0, 1.0), real(0.0));
            gaps += vec2(clamp(gap, 0.0, 4.0 * widest), 1.0) * weight;
        }
    }
    wanted = wanted && gaps.y > 0.0;
    if (!some(wanted)) {
        return 1.0;
    }

    real gap = gaps.x / max(gaps.y, 1e-12);
    real lit = 0.0;
    for (int tap = 0; tap < PENUMBRA_TAPS; tap++) {
        real reach = gap * sqrt(real((float(tap) + 0.5) / float(PENUMBRA_TAPS)));
        way = next_on_spiral(way);
        lit += light_at(shadow, place_in_shadow(shadow, point + (across * way.x + along * way.y) * reach, normal, site.position,
                                                CONE_SLACK * reach, wanted));
    }
    return lit / float(PENUMBRA_TAPS);
}
