// Drops the fragments that do not belong to a layer of translucent surfaces: with PEEL those behind
// the solid ones, and with BEYOND_LAYER those that are not beyond the layer before.
layout(binding = 26) uniform sampler2D u_nearer_layer;
layout(binding = 27) uniform sampler2D u_solid_depth;

bool is_farther(float depth, float other) {
#ifdef ORTHOGRAPHIC
    return depth > other;
#else
    return depth < other;
#endif
}

void peel() {
#ifdef PEEL
    if (is_farther(gl_FragCoord.z, texelFetch(u_solid_depth, ivec2(gl_FragCoord.xy), 0).r)) {
        discard;
    }
#endif
#ifdef BEYOND_LAYER
    if (!is_farther(gl_FragCoord.z, texelFetch(u_nearer_layer, ivec2(gl_FragCoord.xy), 0).r)) {
        discard;
    }
#endif
}
