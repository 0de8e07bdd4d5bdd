// The sRGB transfer curve, IEC 61966-2-1.

// Clamps to 1. The power is a cubic in the fourth root, good to 0.06 of an 8-bit level, which costs
// a software renderer a fraction of pow.
vec3 to_srgb(vec3 linear) {
    vec3 root = sqrt(sqrt(clamp(linear, 0.0, 1.0)));
    vec3 curve = ((-0.13682278 * root + 0.95257325) * root + 0.25579593) * root - 0.07176075;
    return mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

vec3 from_srgb(vec3 encoded) {
    vec3 curve = pow((max(encoded, 0.04045) + 0.055) / 1.055, vec3(2.4));
    return mix(curve, encoded / 12.92, lessThan(encoded, vec3(0.04045)));
}
