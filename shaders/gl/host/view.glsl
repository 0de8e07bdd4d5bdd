// What is the same for all pixels of a shot.
#include "gl/host/layer.glsl"
#include "gl/host/dialect.glsl"
#include "lib/features.glsl"
#include "lib/records.glsl"

// Mirrors ff_view_block.
struct Shot {
    ff_view_record view;
    ff_effects_record effects;
    vec4 to_clip; // clip xy = position.xy * .xy + w * .zw
    vec4 depth;   // clip z = position.z * .x + .y; a depth in metres = .z / stored, or stored * .z + .w
    vec4 cells;   // cells a pixel; slice = log2(z) * .y + .z
    ivec4 grid;   // cells across, down and deep, or zeros; lamps that reach everywhere
    ivec4 firsts; // of its lamps, its cells and its shadows, in those of all shots
};

#ifdef LAYERS
layout(std140, binding = 0) uniform Shots { Shot u_shots[LAYERS]; };
#define SHOT u_shots[LAYER]
#else
layout(std140, binding = 0) uniform Shots { Shot u_shot; };
#define SHOT u_shot
#endif
#define VIEW SHOT.view
#define EFFECTS SHOT.effects

#include "lib/view.glsl"

float distance_from_depth(float stored) {
    return in_view(FF_ORTHOGRAPHIC) ? (stored - SHOT.depth.y) / SHOT.depth.x : SHOT.depth.y / stored;
}

vec4 clip_position(vec3 position) {
    float w = in_view(FF_ORTHOGRAPHIC) ? 1.0 : position.z;
    return vec4(position.xy * SHOT.to_clip.xy + w * SHOT.to_clip.zw, position.z * SHOT.depth.x + SHOT.depth.y, w);
}
