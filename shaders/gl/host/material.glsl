// A fragment of a mesh, and its material.
#define VARYING in
#include "gl/host/varyings.glsl"
#include "gl/host/view.glsl"
#include "gl/host/maps.glsl"
#include "lib/display.glsl"
#include "lib/material.glsl"

// Of the mesh, if it has colours.
layout(std430, binding = 4) readonly buffer Indices { uint u_indices[]; };
layout(std430, binding = 5) readonly buffer Colors { vec4 u_colors[]; };

struct Point {
    vec3 position;
    vec3 face;   // the normal of the triangle itself; a point or a line faces the eye
    vec3 normal; // smooth, of the side that is seen
    vec4 plain;  // as base_color takes it
};

// A device rounds corners, so a sliver's pixel may lie far outside it.
vec4 vertex_color() {
    if (!ON_FACE) {
        return v_vertex_color;
    }
    uint first = 3u * (v_first_element + uint(gl_PrimitiveID));
    vec4 a = u_colors[u_indices[first]];
    vec4 b = u_colors[u_indices[first + 1u]];
    vec4 c = u_colors[u_indices[first + 2u]];
    return min(max(v_vertex_color, min(a, min(b, c))), max(a, max(b, c)));
}

// The first thing that a shader does.
Point read_point() {
    Point point;
    float z = in_view(FF_ORTHOGRAPHIC) ? distance_from_depth(gl_FragCoord.z) : 1.0 / gl_FragCoord.w;
    point.position = position_at(gl_FragCoord.xy, z);
    point.face = ON_FACE ? unit(cross(unit(dFdy(point.position)), unit(dFdx(point.position)))) : direction_to_eye(point.position);
    point.normal = in_material(FF_VERTEX_NORMALS) ? unit(v_normal) * facing() : point.face;
    point.plain = in_material(FF_VERTEX_COLORS) ? v_color * vertex_color() : v_color;
    read_maps(point.position);
    return point;
}

void discard_holes(Point point) {
    if (in_material(FF_CUT_OUT) && !is_present(point.plain, 0.0)) {
        discard;
    }
}
