// Sets one splat's bits in bands that start as zeros.
#define LAYER 0
#include "gl/host/view.glsl"
#include "gl/host/splat_bands.glsl"

layout(local_size_x = 64) in;

void mark(uint first, uint last) {
    uint own = gl_GlobalInvocationID.x;
    for (uint band = first; band <= last; band++) {
        atomicOr(u_bands[band * u_slice.y + own / 32u], 1u << own % 32u);
    }
}

void main() {
    uvec2 entry = texelFetch(u_order, place_of(u_slice.x + gl_GlobalInvocationID.x), 0).xy;
    if (entry.x != UNSEEN) {
        uvec4 box = uvec4(splat_texel(u_splats, entry.y, SPLAT_SURFACE).w) >> uvec4(0, 8, 16, 24) & 255u;
        mark(box.x, box.z);
        mark(u_slice.z + box.y, u_slice.z + box.w);
    }
}
