// Reads images of the target's size.
vec4 texel_at(sampler2D image, vec2 pixel) {
    return texelFetch(image, ivec2(pixel), 0);
}

// The nearest that exists.
vec4 texel_beside(sampler2D image, ivec2 offset) {
    return texelFetch(image, clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(image, 0) - 1), 0);
}
