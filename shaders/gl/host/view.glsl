// What is the same for all pixels of a shot. With LAYERS, several shots are drawn at once, and
// `v_layer` must be declared first.
#include "gl/host/dialect.glsl"
#include "lib/features.glsl"
#include "lib/records.glsl"

// Mirrors ff_view_block.
struct Shot {
    ff_view_record view;
    vec4 to_clip; // clip xy = position.xy * .xy + w * .zw
    vec4 depth;   // clip z = position.z * .x + .y
    vec4 cells;   // cells a pixel; slice = log2(z) * .y + .z
    ivec4 grid;   // cells across, down and deep, or zeros; lamps that reach everywhere
};

#ifdef LAYERS
layout(std140, binding = 0) uniform Shots { Shot u_shots[LAYERS]; };
#define SHOT u_shots[v_layer]
#else
layout(std140, binding = 0) uniform Shots { Shot u_shot; };
#define SHOT u_shot
#endif
#define VIEW SHOT.view

layout(std140, binding = 3) uniform Effects { ff_effects_record u_effects; };
#define EFFECTS u_effects

#include "lib/view.glsl"

float distance_from_depth(float stored) {
    return in_view(FF_ORTHOGRAPHIC) ? (stored - SHOT.depth.y) / SHOT.depth.x : SHOT.depth.y / stored;
}

vec4 clip_position(vec3 position) {
    float w = in_view(FF_ORTHOGRAPHIC) ? 1.0 : position.z;
    return vec4(position.xy * SHOT.to_clip.xy + w * SHOT.to_clip.zw, position.z * SHOT.depth.x + SHOT.depth.y, w);
}
