// A smooth look-up in a depth map. Depths are compared as nearness: greater is nearer to the light,
// and where nothing was drawn it is below any surface's.
// After: view.

// 4 x 4 texels' nearness.
struct Texels {
    vec4 rows[4];
};

vec4 spline_weights(real f) {
    real g = 1.0 - f;
    return vec4(g * g * g, 4.0 + f * f * (3.0 * f - 6.0), 4.0 + g * g * (3.0 * g - 6.0), f * f * f) * (1.0 / 6.0);
}

// The first of the texels around a place in a map, whose texels' centres are at whole numbers.
vec2 first_texel(vec2 place) {
    return floor(place) - 1.0;
}

// Compares each texel with the surface's own plane there, so a plane never shadows itself however
// it leans. `slope` is the change of its nearness from texel to texel.
real filter_shadow(IN(Texels) texels, vec2 place, real nearness, vec2 slope) {
    vec2 within = place - floor(place);
    vec4 across = spline_weights(within.x);
    vec4 plane = nearness - dot(within + 1.0, slope) + vec4(0.0, 1.0, 2.0, 3.0) * slope.x;
    vec4 rows = vec4(dot(step(texels.rows[0], plane), across), dot(step(texels.rows[1], plane + slope.y), across),
                     dot(step(texels.rows[2], plane + 2.0 * slope.y), across),
                     dot(step(texels.rows[3], plane + 3.0 * slope.y), across));
    return dot(rows, spline_weights(within.y));
}
