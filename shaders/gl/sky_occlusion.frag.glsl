// How much of the environment each pixel's surface sees, before it is denoised.
#include "gl/host/view.glsl"
#include "gl/host/environment.glsl"
#include "gl/host/depth_maps.glsl"

layout(binding = 0) uniform sampler2DArray u_relief;
layout(binding = 1) uniform sampler2D u_maps; // in rows, in the patches' order
layout(location = 0) uniform ivec2 u_counts;  // of the patches that are suns, and of all

const int MOST_PATCHES = 128;
layout(std140, binding = 2) uniform Sky { ff_patch_record u_patches[MOST_PATCHES]; };
#define PATCH(index) u_patches[index]

layout(location = 0) out vec4 o_open;
layout(location = 1) out vec4 o_hidden;

const int MAPS_ACROSS = 16;
const vec3 MEANING = vec3(-1.0, 0.0, 1.0);

vec2 corner_of(int index) {
    return vec2(index % MAPS_ACROSS, index / MAPS_ACROSS) * PATCH(index).side;
}

float sky_nearness(int index, vec2 texel) {
    return nearness_of(texelFetch(u_maps, ivec2(texel) + ivec2(corner_of(index)), 0), MEANING).r;
}

Texels sky_texels(int index, vec2 first) {
    return gather_texels(u_maps, first + corner_of(index), MEANING);
}

#include "lib/sky_occlusion.glsl"

void main() {
    vec4 here = texel_at(u_relief, gl_FragCoord.xy);
    SkyOcclusion found = sky_occlusion(gl_FragCoord.xy, here, u_counts.x, here.w == 0.0 ? 0 : u_counts.y);
    o_open = found.open;
    o_hidden = found.hidden;
}
