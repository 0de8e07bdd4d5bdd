// Places one instance of a mesh. The attributes from location 6 on are cull.comp.glsl's Instance.
#ifdef LAYERS
#extension GL_ARB_shader_viewport_layer_array : require
flat out int v_layer;
#endif

layout(location = 0) in vec3 a_position;
layout(location = 1) in vec3 a_normal;
layout(location = 2) in vec4 a_tangent;
layout(location = 3) in vec2 a_uv0;
layout(location = 4) in vec2 a_uv1;
layout(location = 5) in vec4 a_vertex_color;
layout(location = 6) in mat3x4 a_to_camera; // rows
layout(location = 9) in vec4 a_color;
layout(location = 10) in uvec4 a_numbers;
layout(location = 11) in uvec4 a_places;
layout(location = 12) in mat3x4 a_object;

out Varyings {
#include "gl/host/varyings.glsl"
};

#define LAYER int(a_numbers.w)
#include "gl/host/view.glsl"

invariant gl_Position;

void main() {
#ifdef LAYERS
    gl_Layer = v_layer = LAYER;
#endif
    v_position = vec4(a_position, 1.0) * a_to_camera;
    gl_Position = clip_position(v_position);

    // The cofactors carry normals through any scale; a mirror turns them over.
    mat3 rows = mat3(a_to_camera);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    vec3 sizes = max(abs(cofactors[0]), max(abs(cofactors[1]), abs(cofactors[2])));
    cofactors *= 1.0 / max(max(sizes.x, sizes.y), max(sizes.z, 1e-37)); // or their squares may overflow
    float handedness = dot(rows[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    v_normal = a_normal * cofactors * handedness;
    v_tangent = vec4(a_tangent.xyz * rows, a_tangent.w * handedness);
    v_scale = sqrt((dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + dot(rows[2], rows[2])) / 3.0);
    v_uv0 = a_uv0;
    v_uv1 = a_uv1;
    v_vertex_color = a_vertex_color;
    v_color = a_color;
    v_numbers = a_numbers;
    v_places = a_places;
    v_object = vec4[3](a_object[0], a_object[1], a_object[2]);
}
