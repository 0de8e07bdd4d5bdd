// With PEEL, drops the fragments that are not nearer than the layer that was drawn before. For the
// FIRST_LAYER that is the solid surfaces, and what lies on them stays.
layout(binding = 26) uniform sampler2D u_farther_layer;

void peel() {
#ifdef PEEL
    float nearer_by = gl_FragCoord.z - texelFetch(u_farther_layer, ivec2(gl_FragCoord.xy), 0).r;
#ifdef ORTHOGRAPHIC
    nearer_by = -nearer_by;
#endif
#ifdef FIRST_LAYER
    bool behind = nearer_by < 0.0;
#else
    bool behind = nearer_by <= 0.0;
#endif
    if (behind) {
        discard;
    }
#endif
}
