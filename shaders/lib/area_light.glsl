// What a surface reflects of a glowing rectangle. A matte surface's share is exact. A lobe is taken
// for a cosine that is squeezed around its own direction, over which the same integral holds.
// After: surface.

// As seen from the surface.
struct Rectangle {
    vec3 centre;
    vec3 half_width;
    vec3 half_height;
};

// One edge's term of Lambert's formula, on a surface that faces +z. The arc over its sine follows
// from the cosine of a quarter of it, which stays precise for the edges of a small, far light.
real edge_term(vec3 from, vec3 to) {
    vec3 start = unit(from);
    vec3 end = unit(to);
    real half_cosine = max(0.5 * length(start + end), 1e-6);
    real quarter_cosine = sqrt(0.5 + 0.5 * half_cosine);
    return cross(start, end - start).z * 3.0 / ((2.0 + quarter_cosine) * quarter_cosine * half_cosine);
}

// The share of a cosine about +z that the rectangle covers. What lies under the horizon is cut off.
real form_factor(vec3 centre, vec3 half_width, vec3 half_height) {
    vec3 rise = vec3(0.0);
    vec3 fall = vec3(0.0);
    real sum = 0.0;
    vec3 from = centre + half_width - half_height;
    for (int corner = 0; corner < 4; corner++) {
        vec3 to = centre + half_width * (corner == 0 || corner == 3 ? 1.0 : -1.0) + half_height * (corner < 2 ? 1.0 : -1.0);
        mask starts_above = from.z > 0.0;
        mask ends_above = to.z > 0.0;
        vec3 crossing = mix(from, to, abs(from.z) / max(abs(from.z - to.z), 1e-20));
        rise = select(ends_above && !starts_above, crossing, rise);
        fall = select(starts_above && !ends_above, crossing, fall);
        sum += select(starts_above || ends_above,
                      edge_term(select(starts_above, from, crossing), select(ends_above, to, crossing)), real(0.0));
        from = to;
    }
    return min(abs(sum + edge_term(fall, rise)) * (0.5 / PI), 1.0);
}

real share_in_frame(IN(Rectangle) light, IN(Frame) frame) {
    return form_factor(into_frame(frame, light.centre), into_frame(frame, light.half_width), into_frame(frame, light.half_height));
}

// At right angles to `axis` and, if it can be, to `other`.
vec3 square_to(vec3 axis, vec3 other) {
    vec3 across = cross(axis, other);
    vec3 spare = select(abs(axis.x) < 0.7, vec3(0.0, axis.z, -axis.y), vec3(-axis.z, 0.0, axis.x));
    return unit(select(dot(across, across) > 1e-8, across, spare));
}

real matte_share(IN(Rectangle) light, vec3 normal) {
    Frame frame;
    frame.tangent = square_to(normal, vec3(0.0));
    frame.bitangent = cross(normal, frame.tangent);
    frame.normal = normal;
    return share_in_frame(light, frame);
}

// A rough lobe leans from the mirror direction towards the normal, and any is narrower from side to
// side where it grazes the surface. `stretch` is a direction in the surface, times what a lobe's
// alpha is larger along it.
real lobe_share(IN(Rectangle) light, vec3 normal, vec3 to_eye, real roughness, vec3 stretch) {
    real alpha = max(roughness * roughness, 1e-3);
    real rest = max(1.0 - alpha, 0.0);
    Frame frame;
    frame.normal = unit(mix(normal, reflect(-to_eye, normal), rest * (sqrt(rest) + alpha)));
    vec3 side = square_to(frame.normal, normal);
    vec3 along = cross(frame.normal, side);
    real width = 2.0 * alpha / (1.0 + alpha * alpha);
    frame.tangent = side / (width * mix(clamp(dot(normal, to_eye), 0.05, 1.0), 1.0, alpha));
    frame.bitangent = along / width;
    if (in_material(FF_ANISOTROPY)) {
        real longer = min(alpha + length(stretch), 1.0);
        vec3 way = unit(stretch - frame.normal * dot(frame.normal, stretch));
        way *= sqrt(max(1.0 - width * (1.0 + longer * longer) / (2.0 * longer), 0.0));
        frame.tangent -= way * dot(way, frame.tangent);
        frame.bitangent -= way * dot(way, frame.bitangent);
    }
    return share_in_frame(light, frame);
}

// As in reflect_far_phong.
vec3 reflect_area_phong(IN(Phong) surface, IN(Rectangle) light, real matte) {
    real power = (in_material(FF_BLINN) ? 1.0 : 4.0) * MATERIAL.shininess;
    if (!some(total(surface.specular) > 0.0)) {
        return surface.diffuse * matte;
    }
    real mirrored = lobe_share(light, surface.normal, surface.to_eye, sqrt(sqrt(2.0 / (power + 2.0))), vec3(0.0));
    return surface.diffuse * matte + surface.specular * mirrored * min(8.0 / (power + 4.0), 1.0);
}

// The radiance under a white rectangle whose own is 1. `matte` is its matte_share.
vec3 reflect_area(IN(Surface) surface, IN(Rectangle) light, real matte) {
    if (in_material(FF_PHONG)) {
        return reflect_area_phong(surface.phong, light, matte);
    }
    vec3 stretch = vec3(0.0);
    if (in_material(FF_ANISOTROPY)) {
        vec2 alphas = stretched_alphas(surface);
        stretch = surface.tangent * (alphas.x - alphas.y);
    }
    vec3 radiance = surface.base.diffuse * matte +
                    surface.base.reflectance * lobe_share(light, surface.base.normal, surface.base.to_eye, surface.base.roughness, stretch);
    if (in_material(FF_SHEEN)) {
        radiance = radiance * through_sheen(surface) + surface.sheen * sheen_albedo(surface) * matte;
    }
    if (in_material(FF_CLEARCOAT)) {
        radiance = radiance * through_coat(surface) +
                   surface.clearcoat * surface.coat.reflectance *
                       lobe_share(light, surface.coat.normal, surface.coat.to_eye, surface.coat.roughness, vec3(0.0));
    }
    return radiance;
}

// A highlight is the light's disc blurred by the lobe, which is much like a rougher lobe.
real roughened(real roughness, real radius) {
    real alpha = roughness * roughness;
    return sqrt(sqrt(min(alpha * alpha + 0.125 * radius * radius, 1.0)));
}

// reflect_light for a far disc with this radius in radians.
vec3 reflect_disc(IN(Surface) surface, vec3 to_light, real radius) {
    Surface rougher = surface;
    if (!in_material(FF_PHONG)) {
        rougher.base.roughness = roughened(surface.base.roughness, radius);
    }
    if (in_material(FF_CLEARCOAT)) {
        rougher.coat.roughness = roughened(surface.coat.roughness, radius);
    }
    return reflect_light(rougher, to_light);
}
