// The share of an even sky that the scene hides from each point of the ground. The scene is taken as
// solid between its lowest and its highest surface over each point. Along each of several
// directions, one bit for each equal share of the light from horizon to zenith is set when a part of
// the scene covers it.
// After: view. Host: `vec2 heights_at(vec2 texel)`, those two surfaces in texels over the ground and
// not below 0, for a texel within the map; zeros where there is none.

// The bits under a point `height` up and `reach` away.
whole bits_below(real height, real reach) {
    real sine_squared = height * height / (height * height + reach * reach);
    return (whole(1u) << whole(sine_squared * 31.0 + 0.5)) - 1u;
}

real contact_at(vec2 texel, float side) {
    const int DIRECTIONS = 12;
    const int STEPS = 24;
    real fade = 1.0 - smoothstep(0.45, 0.95, length(texel * (2.0 / side) - 1.0));
    if (!some(fade > 0.0)) {
        return 0.0;
    }
    real turn = pattern_at(texel);
    real hidden = 0.0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        real angle = 2.0 * PI / float(DIRECTIONS) * (float(direction) + turn);
        vec2 way = 0.5 * vec2(cos(angle), sin(angle));
        real shift = fract(5.0 * turn + 0.382 * float(direction));
        whole bits = whole(0u);
        real inner = 1e-3;
        for (int at = 0; at < STEPS; at++) {
            real share = (float(at) + shift) * (1.0 / float(STEPS));
            real outer = 0.5 + 0.6 * side * share * share;
            vec2 heights = heights_at(clamp(texel + way * (inner + outer), 0.5, side - 0.5));
            if (some(heights.y > 0.0)) {
                bits = bits | (bits_below(heights.y, inner) & ~bits_below(heights.x, outer));
            }
            inner = outer;
        }
        hidden += real(bitCount(bits));
    }
    return hidden / float(31 * DIRECTIONS) * fade;
}
