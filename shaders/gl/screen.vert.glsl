// One triangle that covers the viewport, in the layer of each instance.
#ifdef LAYERS
#extension GL_ARB_shader_viewport_layer_array : require
flat out int v_layer;
#endif

void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
#ifdef LAYERS
    gl_Layer = v_layer = gl_InstanceID;
#endif
}
