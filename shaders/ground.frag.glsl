// The shadow on an invisible floor, as black that covers by the share of light that is lost.
#include "lib/view.glsl"
#include "lib/environment.glsl"

struct Surface {
    vec3 normal;
};

vec3 reflect_light(Surface surface, vec3 to_light) {
    return vec3(max(dot(surface.normal, to_light), 0.0));
}

#include "lib/lights.glsl"

layout(binding = 0) uniform sampler2D u_contact;
layout(location = 0) uniform mat3x4 u_to_contact; // rows; the third gives the height
layout(location = 1) uniform float u_opacity;

layout(location = 0) out vec4 o_lit;

void main() {
    vec3 up = u_to_contact[2].xyz;
    vec3 start = position_at(gl_FragCoord.xy, 0.0);
    vec3 ray = position_at(gl_FragCoord.xy, 1.0) - start;
    if (dot(ray, up) > -1e-6 || dot(vec4(start, 1.0), u_to_contact[2]) <= 0.0) {
        discard;
    }
    vec3 position = start - ray * (dot(vec4(start, 1.0), u_to_contact[2]) / dot(ray, up));
    float open = 1.0 - textureLod(u_contact, (vec4(position, 1.0) * u_to_contact).xy, 0.0).r;
    vec3 far = far_irradiance(up) + 1e-9;
    vec3 whole = far + reflect_lights(Surface(up), Site(position, up, vec3(0.0), 0.0, mat3x4(0.0), false));
    vec3 arrives = far + reflect_lights(Surface(up), Site(position, up, vec3(0.0), 0.0, mat3x4(0.0), true));
    o_lit = vec4(0.0, 0.0, 0.0, u_opacity * (1.0 - open * dot(arrives, vec3(1.0)) / dot(whole, vec3(1.0))));
}
