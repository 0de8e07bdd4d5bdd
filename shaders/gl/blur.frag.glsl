// A nine-tap Gaussian along one axis.
layout(binding = 0) uniform sampler2D u_image;
layout(location = 0) uniform ivec2 u_axis;

layout(location = 0) out vec4 o_color;

const float WEIGHTS[5] = float[](0.227027, 0.1945946, 0.1216216, 0.054054, 0.016216);

void main() {
    ivec2 last = textureSize(u_image, 0) - 1;
    o_color = vec4(0.0);
    for (int tap = -4; tap <= 4; tap++) {
        ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) + tap * u_axis, ivec2(0), last);
        o_color += WEIGHTS[abs(tap)] * texelFetch(u_image, pixel, 0);
    }
}
