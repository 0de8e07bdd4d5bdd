// One step of a stable merge sort: each two runs of the order become one. An invocation finds where
// its share of the result starts in both, and goes on from there (Odeh et al. 2012, "Merge Path").
#define LAYER 0
#include "gl/host/view.glsl"
#include "gl/host/flat_splats.glsl"

layout(local_size_x = 128) in;
const uint SHARE = 16u;

layout(binding = 0) uniform usampler2D u_runs;
layout(binding = 1, rg32ui) writeonly uniform uimage2D u_order;
layout(location = 0) uniform uvec2 u_counts; // in all, and in a run; both are whole shares

uvec2 entry(uint index) {
    return texelFetch(u_runs, place_of(min(index, u_counts.x - 1u)), 0).xy;
}

void main() {
    uint first = gl_GlobalInvocationID.x * SHARE;
    if (first >= u_counts.x) {
        return;
    }
    uint start = first - first % (2u * u_counts.y);
    uint middle = min(start + u_counts.y, u_counts.x);
    uint end = min(middle + u_counts.y, u_counts.x);
    uint left = first - min(first - start, end - middle);
    for (uint most = min(first, middle); left < most;) {
        uint tried = (left + most) / 2u;
        if (entry(tried).x <= entry(middle + first - tried - 1u).x) {
            left = tried + 1u;
        } else {
            most = tried;
        }
    }
    uint right = middle + first - left;
    uvec2 of_left = entry(left);
    uvec2 of_right = entry(right);
    for (uint at = first; at < first + SHARE; at++) {
        bool takes_left = right >= end || (left < middle && of_left.x <= of_right.x);
        imageStore(u_order, place_of(at), uvec4(takes_left ? of_left : of_right, 0u, 0u));
        uvec2 next = entry(takes_left ? ++left : ++right);
        of_left = takes_left ? next : of_left;
        of_right = takes_left ? of_right : next;
    }
}
