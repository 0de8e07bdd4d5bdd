// How dark the invisible floor is drawn.
// After: display. Host: EFFECTS.
CONSTANT float GROUND_FADE = 0.3; // of half the frame, from its edge

// The alpha of the black at a point of the floor that has `lost` this share of its light. Browsers
// and JPEG lay alpha over sRGB values, so over a flat background it is made as dark as that.
real ground_alpha(vec3 position, real lost) {
    vec3 framed = moved(ROWS(EFFECTS.to_frame), position);
    // The outline is between an ellipse and the frame itself.
    vec2 place = min(abs(vec2(framed)) / max(framed.z, 1e-20), 1.0);
    real room = 1.0 - sqrt(length(place * place));
    real alpha = EFFECTS.ground_opacity * lost * smoothstep(0.0, GROUND_FADE, room);
    return EFFECTS.flat_background > 0.0 ? mix(alpha, 1.0 - from_srgb(1.0 - alpha), EFFECTS.flat_background) : alpha;
}
