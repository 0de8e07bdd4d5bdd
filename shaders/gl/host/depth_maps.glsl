// Reads an atlas of depth maps as nearness.
#include "lib/shadow_filter.glsl"

// `meaning` is a scale, an offset, and the stored depth of nothing.
vec4 nearness_of(vec4 stored, vec3 meaning) {
    return mix(stored * meaning.x + meaning.y, vec4(-1e30), equal(stored, meaning.zzzz));
}

Texels gather_texels(sampler2D atlas, vec2 first, vec3 meaning) {
    vec2 scale = 1.0 / vec2(textureSize(atlas, 0));
    Texels texels;
    for (int row = 0; row < 4; row += 2) {
        vec4 left = textureGather(atlas, (first + vec2(1, row + 1)) * scale);
        vec4 right = textureGather(atlas, (first + vec2(3, row + 1)) * scale);
        texels.rows[row] = nearness_of(vec4(left.wz, right.wz), meaning);
        texels.rows[row + 1] = nearness_of(vec4(left.xy, right.xy), meaning);
    }
    return texels;
}
