// The GGX microfacet model with height-correlated Smith masking. `alpha` is roughness squared.
// After: view.
CONSTANT float LEAST_ROUGHNESS = 0.045; // keeps a point light's highlight finite

// The distribution times the visibility term, times pi.
real ggx_lobe(real alpha, real n_dot_h, real n_dot_v, real n_dot_l) {
    real squared = alpha * alpha;
    real spread = max(1.0 - n_dot_h * n_dot_h, 0.0) + n_dot_h * n_dot_h * squared;
    real masking = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - squared) + squared) +
                   n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - squared) + squared);
    return 0.5 * squared / max(spread * spread * masking, 1e-20);
}

real schlick_weight(real cosine) {
    real rest = clamp(1.0 - cosine, 0.0, 1.0);
    real squared = rest * rest;
    return squared * squared * rest;
}

real cubic(real x, real constant, real linear, real square, real cube) {
    return ((cube * x + square) * x + linear) * x + constant;
}

// The variable of the fits to lobes' integrals.
real warped_cosine(real n_dot_v) {
    return 1.3 * n_dot_v / (n_dot_v + 0.3);
}

// The light that one bounce sends back: for a perfect reflector in .x, and the part of that which
// follows Schlick's weight in .y. These are least-squares fits to the integrals, bicubic in the
// roughness and a warped cosine, with a mean error of 0.005; they are cheaper than a table.
vec2 ggx_albedo(real roughness, real n_dot_v) {
    real warped = warped_cosine(n_dot_v);
    real lost = cubic(roughness, cubic(warped, -1.4334, 4.1053, -1.4607, -1.4565),
                      cubic(warped, 7.2227, -32.4269, 29.1446, -1.7615),
                      cubic(warped, -11.4028, 60.4872, -70.5797, 15.9689),
                      cubic(warped, 5.6376, -33.3015, 43.9418, -13.3778));
    real grazing = cubic(roughness, cubic(warped, -2.0801, 12.1161, -19.1312, 9.1233),
                         cubic(warped, -1.3351, -34.5283, 82.333, -46.7175),
                         cubic(warped, 6.044, 35.6335, -104.3798, 63.1252),
                         cubic(warped, -3.5999, -12.3911, 42.759, -26.9786));
    real returned = min(1.0 + lost * roughness, 1.0);
    return vec2(returned, clamp(schlick_weight(n_dot_v) + grazing * roughness, 0.0, returned));
}

// Makes up for the bounces that one evaluation misses (Turquin, "Practical multiple scattering
// compensation for microfacet models"): a white metal loses nothing.
vec3 ggx_gain(vec3 f0, vec2 albedo) {
    return 1.0 + f0 * (1.0 / albedo.x - 1.0);
}

// The share of all light from the hemisphere that is reflected towards the eye.
vec3 ggx_reflectance(vec3 f0, real f90, vec2 albedo) {
    return (f0 * (albedo.x - albedo.y) + f90 * albedo.y) * ggx_gain(f0, albedo);
}

// How much more than Schlick's formula Fresnel's own gives for an index of 1.5, on a typical facet.
// It is a quarter of the reflection at 60 degrees.
real schlick_shortfall(real roughness, real n_dot_v) {
    real cosine = mix(n_dot_v, 0.6 + 0.25 * n_dot_v, roughness);
    real inner = sqrt(1.25 + cosine * cosine); // the refracted ray's cosine, times the index
    vec2 amplitudes = (vec2(1.0, 2.25) * cosine - inner) / (vec2(1.0, 2.25) * cosine + inner);
    return 0.5 * dot(amplitudes, amplitudes) - (0.04 + 0.96 * schlick_weight(cosine));
}
