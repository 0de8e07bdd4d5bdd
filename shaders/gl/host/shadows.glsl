// The lights' shadow maps.
#include "gl/host/depth_maps.glsl"

// Mirrors ff_gl_shadow.
struct Shadow {
    ff_shadow_record record;
    vec2 corners[FF_MOST_SHADOW_MAPS]; // of its maps in the atlas
    vec3 meaning;                      // as nearness_of takes it
};

layout(binding = 20) uniform sampler2D u_shadow_atlas;
layout(std430, binding = 2) readonly buffer Shadows { Shadow u_shadows[]; };
#define PLACED(index) u_shadows[SHOT.firsts.z + index]
#define SHADOW(index) PLACED(index).record

Texels shadow_texels(int shadow, float map, vec2 first, bool wanted) {
    return gather_texels(u_shadow_atlas, first + PLACED(shadow).corners[int(map)], PLACED(shadow).meaning);
}

#include "lib/shadows.glsl"
