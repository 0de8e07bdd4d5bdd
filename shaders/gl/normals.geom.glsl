// A line along the normal at each corner of a triangle, or at its middle if it has none.
#include "gl/host/view.glsl"

layout(triangles) in;
layout(line_strip, max_vertices = 6) out;

in vec3 v_normal[];
in vec3 v_position[];

layout(location = 1) uniform float u_length;

void draw_line(vec3 position, vec3 normal) {
    gl_Position = clip_position(position);
    EmitVertex();
    gl_Position = clip_position(position + normal * u_length);
    EmitVertex();
    EndPrimitive();
}

void main() {
    if (in_material(FF_VERTEX_NORMALS)) {
        for (int corner = 0; corner < 3; corner++) {
            draw_line(v_position[corner], unit(v_normal[corner]));
        }
    } else {
        draw_line((v_position[0] + v_position[1] + v_position[2]) / 3.0,
                  normalize(cross(v_position[1] - v_position[0], v_position[2] - v_position[0])));
    }
}
