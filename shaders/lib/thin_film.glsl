// KHR_materials_iridescence, after Belcour and Barla's "A Practical Extension to Microfacet Theory
// for the Modeling of Varying Iridescence": Airy's sum of reflections, seen by the eye's three
// sensitivities, which are Gaussians in the wave number and so have simple Fourier transforms.
// After: ggx.

// How far two waves `path` nanometres apart still add up, in linear RGB.
vec3 interference(real path, vec3 shift) {
    real phase = 2.0 * PI * 1e-3 * path; // in micrometres
    vec4 spread = vec4(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
    vec4 lobes = vec4(0.8466, 1.0002, 1.0011, 0.1539) * exp(-spread * phase * phase) *
                 cos(vec4(1.6810, 1.7953, 2.2084, 2.2399) * phase + vec4(shift, shift.x));
    vec3 seen = vec3(lobes.x + lobes.w, lobes.y, lobes.z);
    return vec3(dot(seen, vec3(3.2405, -1.5371, -0.4985)), dot(seen, vec3(-0.9693, 1.8760, 0.0416)),
                dot(seen, vec3(0.0556, -0.2040, 1.0572)));
}

// The `f0` with which Schlick's formula gives, at this angle, what `f0` reflects under the film.
vec3 under_film(vec3 f0, real cosine, real ior, real thickness) {
    real inner_cosine = sqrt(max(1.0 - (1.0 - cosine * cosine) / (ior * ior), 0.0));
    real step_up = max(ior - 1.0, 1e-6) / (ior + 1.0);
    real top = mix(step_up * step_up, 1.0, schlick_weight(cosine));
    vec3 amplitude = sqrt(clamp(f0, 0.0, 0.9999));
    vec3 base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    vec3 step_down = (base_ior - ior) / (base_ior + ior);
    vec3 bottom = mix(step_down * step_down, vec3(1.0), schlick_weight(inner_cosine));
    vec3 shift = PI * (2.0 - step(vec3(ior), base_ior));
    real path = 2.0 * ior * thickness * inner_cosine;

    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    vec3 returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    vec3 reflected = top + returned;
    vec3 term = returned - (1.0 - top);
    for (int order = 1; order <= 2; order++) {
        term *= sqrt(round_trip);
        reflected += 2.0 * term * interference(float(order) * path, float(order) * shift);
    }
    real grazing = min(schlick_weight(cosine), 0.999);
    return mix(f0, clamp((reflected - grazing) / (1.0 - grazing), 0.0, 1.0), smoothstep(0.0, 30.0, thickness));
}
