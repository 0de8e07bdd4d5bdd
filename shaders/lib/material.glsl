// A material's factors times its maps.
// After: display. Host: MATERIAL, an ff_material_record; the FF_MAP_ slots of protocol/surface.h;
// `bool has_map(int slot)`; `vec4 map_texel(int slot)`, filtered and linear; `real finest_alpha()`,
// of level 0 of the colour map; and `vec4 map_tangent(int slot)`. That is the direction of the slot's
// u, turned round on a back face, and in .w the sign that makes cross(normal, tangent) point up the
// texture, as in glTF.

// `plain` is the material's colour with the instance's and the vertex's. The result is linear, with
// an alpha of 1 unless it is blended.
vec4 base_color(vec4 plain) {
    vec4 color = plain;
    if (has_map(FF_MAP_COLOR) && in_material(FF_PTEX)) {
        vec3 texel = vec3(map_texel(FF_MAP_COLOR)) * MATERIAL.ptex_exposure;
        real grey = sqrt(dot(texel * texel, vec3(0.299, 0.587, 0.114)));
        texel = pow(clamp(mix(vec3(grey), texel, MATERIAL.ptex_saturation), 1e-20, 1.0), vec3(MATERIAL.ptex_power));
        color *= vec4(from_srgb(texel.x), from_srgb(texel.y), from_srgb(texel.z), 1.0);
    } else if (has_map(FF_MAP_COLOR)) {
        color *= map_texel(FF_MAP_COLOR);
    }
    return vec4(vec3(color), in_material(FF_BLENDED) ? color.w : real(1.0));
}

// 0 in a cut-out's holes, a blended surface's alpha, and else 1. Holes are those of the finest level
// at any distance, since a mean over many texels would be all hole or none.
real coverage_of(vec4 plain) {
    if (!in_material(FF_CUT_OUT)) {
        return base_color(plain).w;
    }
    // Weights that fall a little short of 1 must not open a surface whose cut-off is 1.
    real alpha = 1.000001 * (has_map(FF_MAP_COLOR) ? plain.w * finest_alpha() : plain.w);
    return step(MATERIAL.alpha_cutoff, alpha);
}

// Whether a surface is there at all, with at least the `least` alpha if it is blended.
mask is_present(vec4 plain, float least) {
    real coverage = coverage_of(plain);
    return coverage > 0.0 && coverage >= least;
}

// `normal` is the smooth one of the side that is seen.
Frame tangent_frame(vec3 normal, int slot) {
    vec4 along = map_tangent(slot);
    Frame frame;
    frame.tangent = unit(vec3(along) - normal * dot(normal, vec3(along)));
    frame.bitangent = cross(normal, frame.tangent) * along.w;
    frame.normal = normal;
    return frame;
}

vec3 bent_normal(vec3 normal, int slot, float scale) {
    if (!has_map(slot)) {
        return normal;
    }
    return unit(out_of_frame(tangent_frame(normal, slot), (2.0 * vec3(map_texel(slot)) - 1.0) * vec3(scale, scale, 1.0)));
}

vec3 shading_normal(vec3 normal) {
    return bent_normal(normal, FF_MAP_NORMAL, MATERIAL.normal_scale);
}

// A map's texel, or ones.
vec4 map_factor(int slot) {
    return has_map(slot) ? map_texel(slot) : vec4(1.0);
}

vec2 metallic_roughness() {
    vec4 texel = map_factor(FF_MAP_METALLIC_ROUGHNESS);
    return vec2(MATERIAL.metallic * texel.z, MATERIAL.roughness * texel.y);
}

real baked_occlusion() {
    return has_map(FF_MAP_OCCLUSION) ? mix(1.0, map_texel(FF_MAP_OCCLUSION).x, MATERIAL.occlusion_strength) : real(1.0);
}

vec3 emission() {
    return in_material(FF_EMISSION) ? MATERIAL.emissive * vec3(map_factor(FF_MAP_EMISSIVE)) : vec3(0.0);
}

real transmission() {
    return in_material(FF_TRANSMISSION) ? MATERIAL.transmission * map_factor(FF_MAP_TRANSMISSION).x : real(0.0);
}

// Whether a surface stops at least the share `least` of the light, and so casts a shadow.
mask stops_light(vec4 plain, float least) {
    real coverage = coverage_of(plain);
    real through = 0.0;
    if (in_material(FF_TRANSMISSION)) {
        through = transmission() * (1.0 - metallic_roughness().x) * total(vec3(base_color(plain))) / 3.0;
    }
    return coverage > 0.0 && coverage * (1.0 - through) >= least;
}

// The `normal` output. A surface whose normal has no direction faces the eye.
vec3 normal_in_world(vec2 pixel, vec3 normal) {
    normal = shading_normal(normal);
    normal = select(dot(normal, normal) > 0.5, normal, direction_to_eye(position_at(pixel, 1.0)));
    return turned(ROWS(VIEW.to_world), normal);
}

// The `albedo` output.
vec3 albedo_of(vec4 plain) {
    vec3 color = clamp(vec3(base_color(plain)), 0.0, 3.4e38);
    return in_material(FF_PHONG) ? color * MATERIAL.phong_diffuse : color;
}
