// Any lit surface: Phong, or PBR with what glTF's extensions add: anisotropy in its lobe, sheen over
// that, and clearcoat on top. Each layer gets the light that those above it do not reflect. Only the
// members that the material's features call for are set.
// After: pbr, phong.
struct Surface {
    Pbr base;
    vec3 tangent; // along which the lobe is stretched
    real anisotropy;
    vec3 sheen;
    real sheen_roughness;
    Pbr coat;
    real clearcoat;
    Phong phong;
};

// The lobe's alpha along the tangent, and across it.
vec2 stretched_alphas(IN(Surface) surface) {
    real roughness = max(surface.base.roughness, LEAST_ROUGHNESS);
    real alpha = roughness * roughness;
    return vec2(mix(alpha, 1.0, surface.anisotropy * surface.anisotropy), alpha);
}

Frame stretched_frame(IN(Surface) surface) {
    Frame frame;
    frame.tangent = surface.tangent;
    frame.bitangent = cross(surface.base.normal, surface.tangent);
    frame.normal = surface.base.normal;
    return frame;
}

vec3 reflect_stretched(IN(Surface) surface, vec3 to_light) {
    Frame frame = stretched_frame(surface);
    vec3 alphas = vec3(stretched_alphas(surface), 1.0);
    vec3 halfway = halfway_between(to_light, surface.base.to_eye);
    vec3 slope = into_frame(frame, halfway) / alphas;
    real n_dot_l = clamp(dot(frame.normal, to_light), 0.0, 1.0);
    real masking = n_dot_l * length(into_frame(frame, surface.base.to_eye) * alphas) +
                   surface.base.n_dot_v * length(into_frame(frame, to_light) * alphas);
    real lobe = 0.5 / max(alphas.x * alphas.y * dot(slope, slope) * dot(slope, slope) * masking, 1e-20);
    return reflect_lobe(surface.base, lobe, n_dot_l, dot(to_light, halfway));
}

// Without rays, a stretched lobe is a row of round ones, on facets that lean along the tangent.
vec3 stretched_far_light(IN(Surface) surface) {
    const int FACETS = 12;
    vec3 to_eye = surface.base.to_eye;
    vec2 alphas = stretched_alphas(surface);
    if (in_view(FF_LOBE_RAYS)) {
        return light_in_lobe(stretched_frame(surface), to_eye, alphas, grey_fresnel(surface.base));
    }
    real extra = sqrt(max(alphas.x * alphas.x - alphas.y * alphas.y, 0.0));
    real roughness = sqrt(max(alphas.y, extra / float(FACETS)));
    vec4 sum = vec4(0.0);
    for (int at = 0; at < FACETS; at++) {
        real share = (2.0 * float(at) + 1.0) / float(FACETS) - 1.0;
        vec3 leaning = surface.base.normal + surface.tangent * (extra * share * inversesqrt(1.0 - share * share));
        vec3 facet = unit(leaning);
        real rises = dot(reflect(-to_eye, facet), surface.base.normal);
        real weight = max(dot(leaning, to_eye), 0.0) * clamp(4.0 * rises, 0.0, 1.0) + 1e-6;
        sum += vec4(blurred_light(facet, to_eye, roughness), 1.0) * weight;
    }
    return vec3(sum) / sum.w;
}

// Estevez and Kulla's "Charlie" distribution with Neubelt and Pettineo's visibility, times pi.
real sheen_lobe(real roughness, real n_dot_h, real n_dot_v, real n_dot_l) {
    real power = 1.0 / (roughness * roughness);
    return (2.0 + power) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-7), 0.5 * power) /
           (8.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v));
}

// A least-squares fit to that lobe's integral, like ggx_albedo, with a mean error of 0.009.
real sheen_albedo(IN(Surface) surface) {
    real warped = warped_cosine(surface.base.n_dot_v);
    return clamp(cubic(surface.sheen_roughness, cubic(warped, 1.1015, 0.6811, -7.6902, 6.0411),
                       cubic(warped, 0.2416, -2.4946, 20.5592, -19.2025),
                       cubic(warped, -1.8317, -2.1316, -9.5736, 15.354),
                       cubic(warped, 1.1279, 3.549, -3.0961, -2.4941)),
                 0.0, 1.0);
}

real through_sheen(IN(Surface) surface) {
    return in_material(FF_SHEEN) ? 1.0 - largest(surface.sheen) * sheen_albedo(surface) : real(1.0);
}

real through_coat(IN(Surface) surface) {
    return in_material(FF_CLEARCOAT) ? 1.0 - surface.clearcoat * surface.coat.reflectance.y : real(1.0);
}

// False only where reflect_light gives zero.
mask faces_light(IN(Surface) surface, vec3 to_light) {
    if (in_material(FF_PHONG)) {
        return dot(surface.phong.normal, to_light) > 0.0;
    }
    mask faces = dot(surface.base.normal, to_light) > 0.0;
    return in_material(FF_CLEARCOAT) ? faces || dot(surface.coat.normal, to_light) > 0.0 : faces;
}

// The radiance under a white light of intensity pi.
vec3 reflect_light(IN(Surface) surface, vec3 to_light) {
    if (in_material(FF_PHONG)) {
        return reflect_phong(surface.phong, to_light);
    }
    vec3 radiance = in_material(FF_ANISOTROPY) ? reflect_stretched(surface, to_light) : reflect_pbr(surface.base, to_light);
    if (in_material(FF_SHEEN)) {
        real n_dot_l = clamp(dot(surface.base.normal, to_light), 0.0, 1.0);
        real n_dot_h = dot(surface.base.normal, halfway_between(to_light, surface.base.to_eye));
        radiance = radiance * through_sheen(surface) +
                   surface.sheen * n_dot_l * sheen_lobe(surface.sheen_roughness, n_dot_h, surface.base.n_dot_v, n_dot_l);
    }
    if (in_material(FF_CLEARCOAT)) {
        radiance = radiance * through_coat(surface) + surface.clearcoat * reflect_pbr(surface.coat, to_light);
    }
    return radiance;
}

vec3 reflect_far_light(IN(Surface) surface, IN(Openness) open) {
    if (in_material(FF_PHONG)) {
        return reflect_far_phong(surface.phong, open);
    }
    vec3 mirrored = in_material(FF_ANISOTROPY) ? stretched_far_light(surface) : mirrored_light(surface.base);
    vec3 radiance = reflect_far_lobe(surface.base, mirrored, open);
    if (in_material(FF_SHEEN)) {
        vec3 arrives = with_bounces(open, surface.base.diffuse + surface.base.reflectance);
        radiance = radiance * through_sheen(surface) +
                   surface.sheen * sheen_albedo(surface) * (far_irradiance(surface.base.normal) * arrives + VIEW.room_light);
    }
    if (in_material(FF_CLEARCOAT)) {
        radiance = radiance * through_coat(surface) +
                   surface.clearcoat * surface.coat.reflectance * mix(radiance, mirrored_light(surface.coat), open.mirror);
    }
    return radiance;
}
