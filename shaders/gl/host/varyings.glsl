// The members of the block that goes from surface.vert.glsl to the fragment shaders.
vec3 v_position;
vec3 v_normal;
vec4 v_tangent;
vec2 v_uv0;
vec2 v_uv1;
vec4 v_vertex_color;
flat vec4 v_color;
flat uvec4 v_numbers; // 1 + the item, the first element, the light setup, the layer
flat uvec4 v_places;  // the material; in words of the meshes' buffer, the first index, the first colour, a vertex
flat float v_scale;
flat vec4 v_object[3]; // the rows of the node's transform to the camera
