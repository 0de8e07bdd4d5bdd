// Linear radiance to linear display values, for TONE_NEUTRAL, TONE_ACES, TONE_EXPONENTIAL or none.
vec3 tone_map(vec3 color) {
#if defined(TONE_NEUTRAL)
    // Khronos PBR Neutral.
    float least = min(color.r, min(color.g, color.b));
    color -= least <= 0.08 ? least - 6.25 * least * least : 0.04;
    float peak = max(0.76, max(color.r, max(color.g, color.b)));
    float pressed = 1.0 - 0.24 * 0.24 / (peak - 0.52);
    float kept = 1.0 / (0.15 * (peak - pressed) + 1.0);
    color = color * (kept * pressed / peak) + (1.0 - kept) * pressed;
#elif defined(TONE_ACES)
    // Stephen Hill's fit of the ACES reference and output transforms.
    vec3 wide = (color / 0.6) * mat3(0.59719, 0.35458, 0.04823,
                                     0.07600, 0.90834, 0.01566,
                                     0.02840, 0.13383, 0.83777);
    wide = (wide * (wide + 0.0245786) - 0.000090537) /
           (wide * (0.983729 * wide + 0.4329510) + 0.238081);
    color = wide * mat3(1.60475, -0.53108, -0.07367,
                        -0.10208, 1.10813, -0.00605,
                        -0.00327, -0.07276, 1.07602);
#elif defined(TONE_EXPONENTIAL)
    color = 1.0 - exp(-color);
#endif
    return clamp(color, 0.0, 1.0);
}
