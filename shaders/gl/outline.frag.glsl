// Ink where depth steps or the normal turns, between a pixel and eight taps on a circle around it.
// Empty pixels get none, so silhouettes lie inside objects.
layout(binding = 0) uniform sampler2D u_relief;
layout(location = 0) uniform vec4 u_edges; // depth threshold and sensitivity, normal threshold, softness
layout(location = 1) uniform vec2 u_pen;   // width; this sample's share

layout(location = 0) out float o_ink;

float ramp(float low, float high, float value) {
    return high > low ? smoothstep(low, high, value) : float(value > high);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 here = texelFetch(u_relief, pixel, 0);
    float jump = 0.0;
    float bend = 0.0;
    for (int tap = 0; tap < 8; tap++) {
        float turn = radians(45.0 * float(tap));
        vec2 offset = vec2(cos(turn), sin(turn)) * u_pen.x;
        ivec2 other = pixel + ivec2(sign(offset) * floor(abs(offset) + 0.501));
        vec4 there = texelFetch(u_relief, clamp(other, ivec2(0), textureSize(u_relief, 0) - 1), 0);
        jump = max(jump, there.w == 0.0 ? 1e30 : abs(there.w - here.w));
        bend = max(bend, there.w == 0.0 ? 0.0 : 1.0 - dot(there.xyz, here.xyz));
    }
    float limit = u_edges.x + here.w * u_edges.y;
    float softness = u_edges.w;
    float ink = max(ramp(limit * (1.0 - softness), limit, jump),
                    ramp(u_edges.z * (1.0 - softness), u_edges.z + softness, bend - 1e-6));
    o_ink = here.w == 0.0 ? 0.0 : ink * u_pen.y;
}
