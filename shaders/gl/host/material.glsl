// A fragment of a mesh, and its material.
in Varyings {
#include "gl/host/varyings.glsl"
};

#include "gl/host/view.glsl"

layout(std430, binding = 3) readonly buffer Materials { ff_material_record u_materials[]; };
ff_material_record MATERIAL; // set by read_point

#include "gl/host/maps.glsl"
#include "lib/display.glsl"
#include "lib/material.glsl"

// Of a very large mesh, only the start.
layout(std430, binding = 4) readonly buffer Meshes { uint u_words[]; };

struct Point {
    vec3 position;
    vec3 face;   // the normal of the triangle itself; a point or a line faces the eye
    vec3 normal; // smooth, of the side that is seen
    vec4 plain;  // as base_color takes it
};

// A corner's colour, or the fragment's if that is beyond what is bound.
vec4 corner_color(uint corner) {
    uint index = v_places.y + 3u * uint(gl_PrimitiveID) + corner;
    uint count = uint(u_words.length());
    uint first = index < count ? v_places.z + u_words[index] * v_places.w : count;
    if (first >= count - 3u) {
        return v_vertex_color;
    }
    return uintBitsToFloat(uvec4(u_words[first], u_words[first + 1u], u_words[first + 2u], u_words[first + 3u]));
}

// A device rounds corners, so a sliver's pixel may lie far outside it.
vec4 vertex_color() {
    if (!ON_FACE) {
        return v_vertex_color;
    }
    vec4 a = corner_color(0u);
    vec4 b = corner_color(1u);
    vec4 c = corner_color(2u);
    return min(max(v_vertex_color, min(a, min(b, c))), max(a, max(b, c)));
}

// The first thing that a shader does: it takes derivatives, which a discard would leave undefined.
Point read_point() {
    MATERIAL = u_materials[v_places.x];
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
