// From surface.vert.glsl to the fragment shaders. VARYING is `out` or `in`.
VARYING vec3 v_position;
VARYING vec3 v_normal;
VARYING vec4 v_tangent;
VARYING vec2 v_uv0;
VARYING vec2 v_uv1;
VARYING vec4 v_vertex_color;
flat VARYING vec4 v_color;
flat VARYING uint v_item;
flat VARYING uint v_first_element;
flat VARYING float v_setup;
flat VARYING float v_scale;
flat VARYING uint v_layer;
flat VARYING mat3x4 v_object; // the rows of the node's transform to the camera
