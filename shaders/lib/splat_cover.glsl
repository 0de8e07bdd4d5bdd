// Lays blended splats over what has been drawn.
// After: display.

// Of sRGB values from 0 to 1.
vec3 decoded(vec3 color) {
    return vec3(from_srgb(color.x), from_srgb(color.y), from_srgb(color.z));
}

// `splats` is premultiplied sRGB. Splats were fitted by blending such values, so they are blended
// with what the display would show here, and the unlit colour makes up the difference.
void cover_with_splats(INOUT(vec4) lit, INOUT(vec4) unlit, vec4 background, vec4 splats) {
    real clear = 1.0 - splats.w;
    vec4 shown = mapped(lit, unlit, vec3(0.0));
    vec4 behind = shown + background * max(1.0 - shown.w, 0.0);
    real alpha = splats.w + clear * behind.w;
    vec3 blend = vec3(splats) + to_srgb(vec3(behind) / max(behind.w, 1e-6)) * (behind.w * clear);
    vec3 wanted = decoded(min(blend / max(alpha, 1e-6), 1.0)) * alpha;
    // No more light is kept than the blend leaves, however dark the splats.
    real kept = clear * clear * sqrt(clear);
    real coverage = splats.w + clear * lit.w;
    vec3 rest = wanted - (vec3(shown) - vec3(unlit)) * kept - vec3(background) * max(1.0 - coverage, 0.0);
    mask covered = splats.w > 0.0;
    unlit = select(covered, vec4(rest, coverage - lit_share(lit, unlit) * kept), unlit);
    lit = select(covered, vec4(vec3(lit) * kept, coverage), lit);
}
