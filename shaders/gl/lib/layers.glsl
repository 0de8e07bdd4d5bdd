// A PBR surface with what glTF's extensions add: ANISOTROPY in its lobe, SHEEN over that, and
// CLEARCOAT on top. Each layer gets the light that those above it do not reflect.
struct Layered {
    Pbr base;
    vec3 tangent; // along which the lobe is stretched
    float anisotropy;
    vec3 sheen;
    float sheen_roughness;
    Pbr coat;
    float clearcoat;
};

// The lobe's alpha along the tangent, and across it.
vec2 stretched_alphas(Layered surface) {
    float roughness = max(surface.base.roughness, LEAST_ROUGHNESS);
    float alpha = roughness * roughness;
    return vec2(mix(alpha, 1.0, surface.anisotropy * surface.anisotropy), alpha);
}

mat3 stretched_frame(Layered surface) {
    return mat3(surface.tangent, cross(surface.base.normal, surface.tangent), surface.base.normal);
}

vec3 reflect_stretched(Layered surface, vec3 to_light) {
    Pbr base = surface.base;
    mat3 frame = stretched_frame(surface);
    vec3 alphas = vec3(stretched_alphas(surface), 1.0);
    vec3 halfway = halfway_between(to_light, base.to_eye);
    vec3 slope = halfway * frame / alphas;
    float n_dot_l = clamp(dot(base.normal, to_light), 0.0, 1.0);
    float masking = n_dot_l * length(base.to_eye * frame * alphas) + base.n_dot_v * length(to_light * frame * alphas);
    float lobe = 0.5 / max(alphas.x * alphas.y * dot(slope, slope) * dot(slope, slope) * masking, 1e-20);
    return reflect_lobe(base, lobe, n_dot_l, dot(to_light, halfway));
}

#ifdef LOBE_RAYS
vec3 stretched_far_light(Layered surface) {
    Pbr base = surface.base;
    return light_in_lobe(stretched_frame(surface), base.to_eye, stretched_alphas(surface), grey_fresnel(base));
}
#else
// A stretched lobe as a row of round ones, on facets that lean along the tangent.
vec3 stretched_far_light(Layered surface) {
    const int FACETS = 12;
    Pbr base = surface.base;
    vec2 alphas = stretched_alphas(surface);
    float extra = sqrt(max(alphas.x * alphas.x - alphas.y * alphas.y, 0.0));
    float roughness = sqrt(max(alphas.y, extra / float(FACETS)));
    vec4 sum = vec4(0.0);
    for (int at = 0; at < FACETS; at++) {
        float share = (2.0 * float(at) + 1.0) / float(FACETS) - 1.0;
        vec3 leaning = base.normal + surface.tangent * (extra * share * inversesqrt(1.0 - share * share));
        vec3 facet = normalize(leaning);
        float rises = dot(reflect(-base.to_eye, facet), base.normal);
        float weight = max(dot(leaning, base.to_eye), 0.0) * clamp(4.0 * rises, 0.0, 1.0) + 1e-6;
        sum += vec4(mirrored_light(facet, base.to_eye, roughness), 1.0) * weight;
    }
    return sum.rgb / sum.a;
}
#endif

// Estevez and Kulla's "Charlie" distribution with Neubelt and Pettineo's visibility, times pi.
float sheen_lobe(float roughness, float n_dot_h, float n_dot_v, float n_dot_l) {
    float power = 1.0 / (roughness * roughness);
    return (2.0 + power) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-7), 0.5 * power) /
           (8.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v));
}

// A least-squares fit to that lobe's integral, like ggx_albedo, with a mean error of 0.009.
float sheen_albedo(Layered surface) {
    const mat4 FIT = mat4(1.1015, 0.6811, -7.6902, 6.0411,
                          0.2416, -2.4946, 20.5592, -19.2025,
                          -1.8317, -2.1316, -9.5736, 15.354,
                          1.1279, 3.549, -3.0961, -2.4941);
    float warped = 1.3 * surface.base.n_dot_v / (surface.base.n_dot_v + 0.3);
    float rough = surface.sheen_roughness;
    return clamp(dot(vec4(1.0, warped, warped * warped, warped * warped * warped) * FIT,
                     vec4(1.0, rough, rough * rough, rough * rough * rough)), 0.0, 1.0);
}

float through_sheen(Layered surface) {
#ifdef SHEEN
    return 1.0 - max(surface.sheen.r, max(surface.sheen.g, surface.sheen.b)) * sheen_albedo(surface);
#else
    return 1.0;
#endif
}

float through_coat(Layered surface) {
#ifdef CLEARCOAT
    return 1.0 - surface.clearcoat * surface.coat.reflectance.g;
#else
    return 1.0;
#endif
}

vec3 reflect_light(Layered surface, vec3 to_light) {
#ifdef ANISOTROPY
    vec3 radiance = reflect_stretched(surface, to_light);
#else
    vec3 radiance = reflect_light(surface.base, to_light);
#endif
#ifdef SHEEN
    float n_dot_l = clamp(dot(surface.base.normal, to_light), 0.0, 1.0);
    float n_dot_h = dot(surface.base.normal, halfway_between(to_light, surface.base.to_eye));
    radiance = radiance * through_sheen(surface) +
               surface.sheen * n_dot_l * sheen_lobe(surface.sheen_roughness, n_dot_h, surface.base.n_dot_v, n_dot_l);
#endif
#ifdef CLEARCOAT
    radiance = radiance * through_coat(surface) + surface.clearcoat * reflect_light(surface.coat, to_light);
#endif
    return radiance;
}

vec3 reflect_far_light(Layered surface, Openness open) {
#ifdef ANISOTROPY
    vec3 radiance = reflect_far_lobe(surface.base, stretched_far_light(surface), open);
#else
    vec3 radiance = reflect_far_light(surface.base, open);
#endif
#ifdef SHEEN
    radiance = radiance * through_sheen(surface) +
               surface.sheen * sheen_albedo(surface) * far_irradiance(surface.base.normal) *
                   with_bounces(open, surface.base.diffuse + surface.base.reflectance);
#endif
#ifdef CLEARCOAT
    Pbr coat = surface.coat;
    vec3 mirrored = mirrored_light(coat);
    radiance = radiance * through_coat(surface) + surface.clearcoat * coat.reflectance * mix(radiance, mirrored, open.mirror);
#endif
    return radiance;
}
