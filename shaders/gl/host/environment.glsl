// The environment's images.
layout(binding = 18) uniform sampler2D u_atlas;
layout(binding = 19) uniform sampler2D u_panorama;

vec4 atlas_texel(vec2 uv) {
    return textureLod(u_atlas, uv, 0.0);
}

vec3 panorama_texel(vec2 uv, float level) {
    return textureLod(u_panorama, uv, level).rgb;
}

#include "lib/environment.glsl"
