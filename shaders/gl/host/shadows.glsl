// The lights' shadow maps.
#include "gl/host/depth_maps.glsl"

// Mirrors ff_gl_placement.
struct Placement {
    vec2 corners[FF_MOST_SHADOW_MAPS];
    vec3 meaning; // as nearness_of takes it
};

layout(binding = 20) uniform sampler2D u_shadow_atlas;
layout(std430, binding = 2) readonly buffer Shadows { ff_shadow_record u_shadows[]; };
layout(std430, binding = 3) readonly buffer Placements { Placement u_placements[]; };
#define SHADOW(index) u_shadows[index]

Texels shadow_texels(int shadow, float map, vec2 first, bool wanted) {
    return gather_texels(u_shadow_atlas, first + u_placements[shadow].corners[int(map)], u_placements[shadow].meaning);
}

#include "lib/shadows.glsl"
