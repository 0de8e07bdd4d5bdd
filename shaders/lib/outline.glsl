// Ink where depth steps or the normal turns, between a pixel and eight taps on a circle around it.
// Empty pixels get none, so silhouettes lie inside objects.
// Host: EFFECTS, and relief_beside, as for denoise.
real ramp(real low, real high, real value) {
    real share = clamp((value - low) / max(high - low, 1e-30), 0.0, 1.0);
    return share * share * (3.0 - 2.0 * share);
}

real ink_here() {
    vec4 here = relief_beside(0, 0);
    if (!some(here.w != 0.0)) {
        return 0.0;
    }
    real jump = 0.0;
    real bend = 0.0;
    for (int down = -1; down <= 1; down++) {
        for (int right = -1; right <= 1; right += down == 0 ? 2 : 1) {
            int reach = right != 0 && down != 0 ? EFFECTS.diagonal_tap : EFFECTS.straight_tap;
            vec4 there = relief_beside(right * reach, down * reach);
            jump = max(jump, select(there.w == 0.0, real(1e30), abs(there.w - here.w)));
            bend = max(bend, select(there.w == 0.0, real(0.0), 1.0 - dot(vec3(there), vec3(here))));
        }
    }
    real limit = EFFECTS.depth_threshold + here.w * EFFECTS.depth_sensitivity;
    float softness = EFFECTS.softness;
    real ink = max(ramp(limit * (1.0 - softness), limit, jump),
                   ramp(EFFECTS.normal_threshold * (1.0 - softness), EFFECTS.normal_threshold + softness, bend - 1e-6));
    return select(here.w == 0.0, real(0.0), ink);
}
