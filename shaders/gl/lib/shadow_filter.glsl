// A smooth look-up in a depth map.
vec4 spline_weights(float f) {
    float g = 1.0 - f;
    return vec4(g * g * g, 4.0 + f * f * (3.0 * f - 6.0), 4.0 + g * g * (3.0 * g - 6.0), f * f * f) / 6.0;
}

// Compares 4 x 4 texels, each with the surface's own plane at that texel, so a plane never shadows
// itself however it leans. `nearer` is 1 if greater depths are nearer, else -1.
float filter_shadow(sampler2D map, vec2 texel, float depth, vec2 slope, float nearer) {
    vec2 first = floor(texel) - 1.0;
    vec4 across = spline_weights(fract(texel.x));
    vec4 down = spline_weights(fract(texel.y));
    vec2 scale = 1.0 / vec2(textureSize(map, 0));
    float lit = 0.0;
    for (int block = 0; block < 4; block++) {
        vec2 corner = first + 2.0 * vec2(block & 1, block >> 1);
        vec4 stored = textureGather(map, (corner + 1.0) * scale).wzxy;
        vec4 plane = depth + dot(corner - texel, slope) + vec4(0.0, slope, slope.x + slope.y);
        vec4 passes = step(0.0, nearer * (min(plane, 1.0) - stored));
        lit += dot(passes, ((block & 1) == 0 ? across.xyxy : across.zwzw) * (block < 2 ? down.xxyy : down.zzww));
    }
    return lit;
}
