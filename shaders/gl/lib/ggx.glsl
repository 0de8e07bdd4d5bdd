// The GGX microfacet model with height-correlated Smith masking. `alpha` is roughness squared.
const float LEAST_ROUGHNESS = 0.045; // keeps a point light's highlight finite

// The distribution times the visibility term, times pi.
float ggx_lobe(float alpha, float n_dot_h, float n_dot_v, float n_dot_l) {
    float squared = alpha * alpha;
    float spread = max(1.0 - n_dot_h * n_dot_h, 0.0) + n_dot_h * n_dot_h * squared;
    float masking = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - squared) + squared) +
                    n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - squared) + squared);
    return 0.5 * squared / max(spread * spread * masking, 1e-20);
}

float schlick_weight(float cosine) {
    float rest = clamp(1.0 - cosine, 0.0, 1.0);
    float squared = rest * rest;
    return squared * squared * rest;
}

// The light that one bounce sends back: for a perfect reflector in .x, and the part of that which
// follows Schlick's weight in .y. These are least-squares fits to the integrals, bicubic in the
// roughness and a warped cosine, with a mean error of 0.005; they are cheaper than a table.
vec2 ggx_albedo(float roughness, float n_dot_v) {
    const mat4 WHOLE = mat4(-1.4334, 4.1053, -1.4607, -1.4565,
                            7.2227, -32.4269, 29.1446, -1.7615,
                            -11.4028, 60.4872, -70.5797, 15.9689,
                            5.6376, -33.3015, 43.9418, -13.3778);
    const mat4 GRAZING = mat4(-2.0801, 12.1161, -19.1312, 9.1233,
                              -1.3351, -34.5283, 82.333, -46.7175,
                              6.044, 35.6335, -104.3798, 63.1252,
                              -3.5999, -12.3911, 42.759, -26.9786);
    float warped = 1.3 * n_dot_v / (n_dot_v + 0.3);
    vec4 cosines = vec4(1.0, warped, warped * warped, warped * warped * warped);
    float alpha = roughness * roughness;
    vec4 roughnesses = vec4(roughness, alpha, alpha * roughness, alpha * alpha);
    float whole = min(1.0 + dot(cosines * WHOLE, roughnesses), 1.0);
    return vec2(whole, clamp(schlick_weight(n_dot_v) + dot(cosines * GRAZING, roughnesses), 0.0, whole));
}

// Makes up for the bounces that one evaluation misses (Turquin, "Practical multiple scattering
// compensation for microfacet models"): a white metal loses nothing.
vec3 ggx_gain(vec3 f0, vec2 albedo) {
    return 1.0 + f0 * (1.0 / albedo.x - 1.0);
}

// The share of all light from the hemisphere that is reflected towards the eye.
vec3 ggx_reflectance(vec3 f0, float f90, vec2 albedo) {
    return (f0 * (albedo.x - albedo.y) + f90 * albedo.y) * ggx_gain(f0, albedo);
}

// How much more than Schlick's formula Fresnel's own gives for an index of 1.5, on a typical facet.
// It is a quarter of the reflection at 60 degrees.
float schlick_shortfall(float roughness, float n_dot_v) {
    float cosine = mix(n_dot_v, 0.6 + 0.25 * n_dot_v, roughness);
    float inner = sqrt(1.25 + cosine * cosine); // the refracted ray's cosine, times the index
    vec2 amplitudes = (vec2(1.0, 2.25) * cosine - inner) / (vec2(1.0, 2.25) * cosine + inner);
    return 0.5 * dot(amplitudes, amplitudes) - mix(0.04, 1.0, schlick_weight(cosine));
}
