// A nine-tap Gaussian along one axis.
// Host: source_beside, as for denoise.
vec4 pair_beside(int right, int down) {
    return source_beside(right, down) + source_beside(-right, -down);
}

vec4 blurred(int right, int down) {
    return 0.227027 * source_beside(0, 0) + 0.1945946 * pair_beside(right, down) +
           0.1216216 * pair_beside(2 * right, 2 * down) + 0.054054 * pair_beside(3 * right, 3 * down) +
           0.016216 * pair_beside(4 * right, 4 * down);
}
