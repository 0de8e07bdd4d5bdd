// What is the same for all pixels of a shot; mirrors ff_view_block. Shading happens in the
// camera's space: metres, x right, y down, z forward.
// With LAYERS, several shots are drawn at once, and `v_layer` must be declared first.
struct View {
    vec4 to_clip;    // clip xy = position.xy * .xy + w * .zw
    vec4 from_pixel; // a pixel's ray (or offset, if ORTHOGRAPHIC) = its xy * .xy + .zw
    vec4 depth;      // clip z = position.z * .x + .y; .z is the stored depth of nothing
    vec4 size;       // of the shot in .xy; of the guard band around it in .z
    vec4 window;     // a pixel's place in the whole picture, 0 to 1 = its xy * .xy + .zw
    mat3 to_world;
    mat3 to_environment;
    vec4 ambient;    // .a is the environment's intensity
    vec4 background; // premultiplied
    vec4 settings;   // exposure, solid alpha, this sample's first lobe ray, samples a pixel
    vec4 things;     // as in ff_scenery; .a is the sun's share of the environment's light
    vec4 floor_color;
    vec4 floor_plane; // zero without a floor
    vec4 cells;      // cells a pixel; slice = log2(z) * .y + .z
    ivec4 grid;      // cells across, down and deep; lights that reach every cell
    vec4 sun_direction[4]; // towards the light; .w is its setup
    vec4 sun_color[4];     // .w is its shadow, or -1
};

#ifdef LAYERS
layout(std140, binding = 0) uniform Views { View u_views[LAYERS]; };
#define VIEW u_views[v_layer]
#else
layout(std140, binding = 0) uniform Views { View u_view; };
#define VIEW u_view
#endif

const float PI = 3.14159265;

float distance_from_depth(float stored) {
#ifdef ORTHOGRAPHIC
    return (stored - VIEW.depth.y) / VIEW.depth.x;
#else
    return VIEW.depth.y / stored;
#endif
}

// `pixel` is as gl_FragCoord.xy.
vec3 position_at(vec2 pixel, float z) {
    vec2 ray = pixel * VIEW.from_pixel.xy + VIEW.from_pixel.zw;
#ifdef ORTHOGRAPHIC
    return vec3(ray, z);
#else
    return vec3(ray * z, z);
#endif
}

vec4 clip_position(vec3 position) {
#ifdef ORTHOGRAPHIC
    float w = 1.0;
#else
    float w = position.z;
#endif
    return vec4(position.xy * VIEW.to_clip.xy + w * VIEW.to_clip.zw,
                position.z * VIEW.depth.x + VIEW.depth.y, w);
}

vec2 pixel_of(vec3 position) {
#ifndef ORTHOGRAPHIC
    position.xy /= position.z;
#endif
    return (position.xy - VIEW.from_pixel.zw) / VIEW.from_pixel.xy;
}

vec3 direction_to_eye(vec3 position) {
#ifdef ORTHOGRAPHIC
    return vec3(0.0, 0.0, -1.0);
#else
    return -normalize(position);
#endif
}
