// With PEEL, keeps the fragments that are nearer than the pixel's last layer, or for its first those
// that the solid surfaces do not hide. Layers are numbered from 1, from the back or FROM_FRONT.
#ifdef PEEL
layout(binding = 25) uniform sampler2DArray u_last_layer;
layout(binding = 26) uniform sampler2DArray u_solid_depth;
layout(binding = 27) uniform usampler2DArray u_layer_counts;
layout(location = 0) uniform int u_layer;
#endif
#ifdef LAYER_COUNT_IMAGE
layout(location = 0) out uint o_layer_count;
#endif

bool is_farther(float depth, float other) {
    return in_view(FF_ORTHOGRAPHIC) ? depth > other : depth < other;
}

void peel() {
#ifdef PEEL
    ivec2 pixel = ivec2(gl_FragCoord.xy);
#ifdef FROM_FRONT
    int drawn = int(texel_at(u_layer_counts, pixel).r) - u_layer;
#else
    int drawn = u_layer - 1;
#endif
    bool hidden = drawn == 0 ? is_farther(gl_FragCoord.z, texel_at(u_solid_depth, pixel).r)
                             : !is_farther(texel_at(u_last_layer, pixel).r, gl_FragCoord.z);
    if (drawn < 0 || hidden) {
        discard;
    }
#endif
#ifdef LAYER_COUNT_IMAGE
    o_layer_count = uint(u_layer);
#endif
}
