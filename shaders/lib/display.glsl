// From light to the finished picture. Lit and unlit colour are kept apart until then, both
// premultiplied: the lit alpha is all coverage, and the unlit alpha is the unlit share of it.
// After: view. Host: EFFECTS, an ff_effects_record.
CONSTANT float BRIGHTEST = 65000.0; // within a half float

// IEC 61966-2-1; clamps to 1. The power is a cubic in the fourth root, good to 0.06 of an 8-bit
// level.
real to_srgb(real linear) {
    real root = sqrt(sqrt(clamp(linear, 0.0, 1.0)));
    real curve = ((-0.13682278 * root + 0.95257325) * root + 0.25579593) * root - 0.07176075;
    return select(linear < 0.0031308, 12.92 * linear, curve);
}

vec3 to_srgb(vec3 linear) {
    return vec3(to_srgb(linear.x), to_srgb(linear.y), to_srgb(linear.z));
}

real from_srgb(real encoded) {
    return select(encoded < 0.04045, encoded / 12.92, pow((max(encoded, 0.04045) + 0.055) / 1.055, 2.4));
}

// Khronos PBR Neutral.
vec3 tone_map_neutral(vec3 color) {
    real least = min(min(color.x, color.y), min(color.z, 0.08));
    color -= least - 6.25 * least * least;
    real peak = largest(color);
    mask bright = peak > 0.76;
    if (some(bright)) {
        real pressed = 1.0 - 0.24 * 0.24 / (peak - 0.52);
        real kept = 1.0 / (0.15 * (peak - pressed) + 1.0);
        color = select(bright, color * (kept * pressed / peak) + (1.0 - kept) * pressed, color);
    }
    return color;
}

// Stephen Hill's fit of the ACES reference and output transforms.
vec3 tone_map_aces(vec3 color) {
    vec3 wide = vec3(dot(color, vec3(0.59719, 0.35458, 0.04823)), dot(color, vec3(0.07600, 0.90834, 0.01566)),
                     dot(color, vec3(0.02840, 0.13383, 0.83777))) / 0.6;
    wide = (wide * (wide + 0.0245786) - 0.000090537) / (wide * (0.983729 * wide + 0.4329510) + 0.238081);
    return vec3(dot(wide, vec3(1.60475, -0.53108, -0.07367)), dot(wide, vec3(-0.10208, 1.10813, -0.00605)),
                dot(wide, vec3(-0.00327, -0.07276, 1.07602)));
}

// Exposes radiance, and gives linear display values.
vec3 tone_map(vec3 radiance) {
    vec3 color = radiance * VIEW.exposure;
    if (in_view(FF_TONE_MAP_NEUTRAL)) {
        color = tone_map_neutral(color);
    } else if (in_view(FF_TONE_MAP_ACES)) {
        color = tone_map_aces(color);
    } else if (in_view(FF_TONE_MAP_EXPONENTIAL)) {
        color = 1.0 - exp(-color);
    }
    return clamp(color, 0.0, 1.0);
}

real lit_share(vec4 lit, vec4 unlit) {
    return clamp(lit.w - unlit.w, 0.0, 1.0);
}

// Both as one premultiplied colour for the display, with `glow` added to what is lit.
vec4 mapped(vec4 lit, vec4 unlit, vec3 glow) {
    real share = lit_share(lit, unlit);
    return vec4(tone_map(vec3(lit) / max(share, 1e-6) + glow) * share + vec3(unlit), lit.w);
}

// The colour of a pixel that is bright enough to glow, before it is blurred.
vec3 glow_of(vec4 lit, vec4 unlit) {
    vec3 color = vec3(lit) + vec3(unlit);
    mask bright = dot(color, vec3(0.2126, 0.7152, 0.0722)) > EFFECTS.bloom_threshold;
    return select(bright, min(color * EFFECTS.bloom_intensity, BRIGHTEST), vec3(0.0));
}

// Premultiplied linear light, for the `hdr` output and for what glass shows.
vec4 radiance_of(vec4 lit, vec4 unlit, vec3 glow, vec4 background) {
    return lit + vec4(vec3(unlit) + glow, 0.0) + background * max(1.0 - lit.w, 0.0);
}

// sRGB with straight alpha. `color` is from `mapped`, and `lit` is as from lit_share.
vec4 finished(vec4 color, real lit, vec3 glow, real ink, vec4 background) {
    if (in_view(FF_INK)) {
        // Ink lies within what is covered, so it takes that share of the covered part.
        ink *= EFFECTS.ink_color.w;
        real alpha = max(color.w, ink);
        color = vec4(mix(vec3(color), vec3(EFFECTS.ink_color) * alpha, ink / max(alpha, 1e-6)), alpha);
    }
    color += background * max(1.0 - color.w, 0.0);
    if (in_view(FF_GLOW)) {
        // Over what is not tone-mapped, the glow is a veil of its own.
        vec3 veil = tone_map(glow) * (1.0 - lit);
        color += vec4(veil, largest(veil)) * max(1.0 - color, 0.0);
    }
    return vec4(to_srgb(vec3(color) / max(color.w, 1e-6)), color.w);
}
