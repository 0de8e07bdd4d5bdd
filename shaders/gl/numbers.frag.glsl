// 1 + the number of each pixel's triangle, from which renderer/simd fills the G-buffer.
#include "lib/material.glsl"
#include "lib/ids.glsl"

layout(location = 0) out uint o_number;

void main() {
    base_color(); // for a cut-out's holes
    o_number = 1u + v_layer + uint(gl_PrimitiveID);
    write_ids();
}
