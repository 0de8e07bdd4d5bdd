// Of the light that the environment's patches could bring to a surface, the share that arrives; see
// openness.glsl. As a ratio, it leaves a surface under the open sky as it was.
// After: environment, shadow_filter. Host: PATCH(index), an ff_patch_record. For a texel within a
// patch's map, minus its depth, or far less where there is nothing: `real sky_nearness(int, vec2)`
// and, of 4 x 4 from there on, `Texels sky_texels(int, vec2)`.
CONSTANT float SKY_LIFT = 1.25;       // texels
CONSTANT float SKY_DEPTH_STEP = 3e-5; // twice the maps' precision
CONSTANT float SKY_EDGE = 2.0;        // texels that the filter reaches
CONSTANT float SKY_LEAST_FACING = 0.1;
CONSTANT float MIRROR_POWER = 30.0; // a lobe as narrow as the patches can tell

struct SkySums {
    vec4 could; // .w is of the mirror's lobe
    vec4 does;
    vec4 hidden; // direction, solid angle
    real solid_angle;
};

// Texels' centres are at halves.
vec3 place_on_sky(int index, vec3 position, vec3 normal) {
    return moved(ROWS(PATCH(index).to_map), position + normal * (SKY_LIFT * PATCH(index).texel_size));
}

// How the surface's depth in a map changes from texel to texel.
vec2 slope_on_sky(int index, vec3 normal) {
    vec2 lean = vec2(turned(ROWS(PATCH(index).to_map), normal));
    return lean * (PATCH(index).texel_size * PATCH(index).texel_depth / max(dot(normal, PATCH(index).to_light), SKY_LEAST_FACING));
}

// How far before a place in the map something lies; not above 0 if nothing does.
real gap_before(int index, vec3 place) {
    vec2 texel = clamp(vec2(place), 0.0, PATCH(index).side - 1.0);
    real gap = min(place.z, 1.0) - SKY_DEPTH_STEP + sky_nearness(index, texel);
    return select(texel.x == place.x && texel.y == place.y, gap, real(0.0));
}

// Whether light comes from the point `aim` of the patch, which is a unit disc. The map looks at
// its centre, so the look-up moves aside by more the farther off the obstacle is: as far as one is
// found on the way to the centre, else as far as the scene's middle. The floor goes on beyond the
// map, so what it hides stays hidden.
real sky_passes(int index, vec3 position, vec3 normal, vec2 aim) {
    vec3 place = place_on_sky(index, position, normal);
    real gap = gap_before(index, place);
    real reach = select(gap > 0.0, gap, max(place.z - PATCH(index).middle, 0.0));
    vec2 aside = aim * (reach * (PATCH(index).radius / PATCH(index).texel_depth));
    real gap_aside = gap_before(index, place + vec3(aside, dot(aside, slope_on_sky(index, normal))));
    // The maps cannot tell the floor from what is very close to it.
    real height = abs(dot(position, vec3(VIEW.floor_plane)) + VIEW.floor_plane.w);
    mask on_floor = height * PATCH(index).texel_depth < SKY_DEPTH_STEP * PATCH(index).texel_size;
    mask under_floor = (gap > 0.0 || on_floor) && dot(PATCH(index).to_light, vec3(VIEW.floor_plane)) < 0.0;
    return select(gap_aside <= 0.5 * reach && !under_floor, real(1.0), real(0.0));
}

real sky_passes_smoothly(int index, vec3 position, vec3 normal) {
    vec3 place = place_on_sky(index, position, normal);
    vec2 texel = clamp(vec2(place), SKY_EDGE, PATCH(index).side - SKY_EDGE - 1.0);
    real open = filter_shadow(sky_texels(index, first_texel(texel - 0.5)), texel - 0.5, SKY_DEPTH_STEP - place.z,
                              -slope_on_sky(index, normal));
    return select(texel.x == place.x && texel.y == place.y, open, real(1.0));
}

void add_patch(INOUT(SkySums) sums, int index, real cosine, real open, vec3 mirror) {
    float solid_angle = PATCH(index).solid_angle;
    real lobe = exp2(MIRROR_POWER * (dot(mirror, PATCH(index).to_light) - 1.0)) * min(8.0 * cosine, 1.0);
    vec3 ambient = vec3(VIEW.ambient) * solid_angle; // which nothing hides
    vec3 could = PATCH(index).light + ambient;
    vec3 does = PATCH(index).light * open + ambient;
    sums.could += vec4(could * cosine, total(could) * lobe);
    sums.does += vec4(does * cosine, total(does) * lobe);
    sums.hidden += vec4(PATCH(index).to_light, 1.0) * (cosine * solid_angle * (1.0 - open));
    sums.solid_angle += cosine * solid_angle;
}

// What occlusion_at and hidden_at give, before denoise.glsl.
struct SkyOcclusion {
    vec4 open;
    vec4 hidden;
};

// `here` is the pixel's smooth normal and depth. The first `suns` of the patches cast sharp shadows.
SkyOcclusion sky_occlusion(vec2 pixel, vec4 here, int suns, int count) {
    vec3 normal = vec3(here);
    vec3 position = position_at(pixel, here.w);
    vec3 mirror = reflect(-direction_to_eye(position), normal);
    SkySums sums;
    sums.could = vec4(1e-12);
    sums.does = vec4(1e-12);
    sums.hidden = vec4(0.0);
    sums.solid_angle = 1e-12;
    real place = pattern_in_picture(pixel);
    // In a room, a look-up that moves aside would pass through the walls.
    vec2 aim = sqrt(VIEW.daylight * place) * vec2(cos(38.4 * place), sin(38.4 * place));
    for (int index = 0; index < count; index++) {
        if (index >= suns) { // by the golden angle
            aim = vec2(dot(aim, vec2(-0.7373689, 0.6754903)), dot(aim, vec2(-0.6754903, -0.7373689)));
        }
        real cosine = max(dot(normal, PATCH(index).to_light), 0.0);
        if (some(cosine > 0.0)) {
            add_patch(sums, index, cosine,
                      index < suns ? sky_passes_smoothly(index, position, normal) : sky_passes(index, position, normal, aim), mirror);
        }
    }
    real ambient_share = total(VIEW.ambient) * sums.solid_angle / total(vec3(sums.could));
    vec3 beyond = (far_irradiance(1e-9 * normal - vec3(sums.hidden)) + 1e-9) / (far_irradiance(normal) + 1e-9);
    SkyOcclusion result;
    result.open = sums.does / sums.could;
    result.hidden = vec4(min(beyond, 65000.0), sums.hidden.w / sums.solid_angle * max(1.0 - ambient_share, 0.0));
    return result;
}
