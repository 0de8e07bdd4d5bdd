// The shadow on an invisible floor, as black that covers by the share of light that is lost.
// With RELIEF_IMAGE it writes the floor's normal and depth instead.
#include "lib/view.glsl"
#include "lib/environment.glsl"
#include "lib/occlusion.glsl"

struct Surface {
    vec3 normal;
};

vec3 reflect_light(Surface surface, vec3 to_light) {
    return vec3(max(dot(surface.normal, to_light), 0.0));
}

#include "lib/lights.glsl"

layout(binding = 0) uniform sampler2D u_contact;
layout(location = 0) uniform vec4 u_ground[4]; // rows to the contact map and the height; opacity

layout(location = 0) out vec4 o_color;

float lost_share(vec3 position, vec3 up) {
    vec3 far = far_irradiance(up) + 1e-9;
    vec3 whole = far + reflect_lights(Surface(up), Site(position, up, vec3(0.0), 0.0, mat3x4(0.0), false));
    vec3 arrives = reflect_lights(Surface(up), Site(position, up, vec3(0.0), 0.0, mat3x4(0.0), true));
#ifdef SKY_OCCLUSION
    arrives += far * openness_at(position, up).direct;
#else
    vec2 place = vec4(position, 1.0) * mat2x4(u_ground[0], u_ground[1]);
    arrives = (arrives + far) * (1.0 - textureLod(u_contact, place, 0.0).r);
#endif
    return max(1.0 - dot(arrives, vec3(1.0)) / dot(whole, vec3(1.0)), 0.0);
}

void main() {
    vec3 up = u_ground[2].xyz;
    vec3 start = position_at(gl_FragCoord.xy, 0.0);
    vec3 ray = position_at(gl_FragCoord.xy, 1.0) - start;
    float height = dot(vec4(start, 1.0), u_ground[2]);
    if (dot(ray, up) > -1e-6 || height <= 0.0) {
        discard;
    }
    vec3 position = start - ray * (height / dot(ray, up));
#ifdef RELIEF_IMAGE
    o_color = vec4(up, position.z);
#else
    o_color = vec4(0.0, 0.0, 0.0, u_ground[3].x * lost_share(position, up));
#endif
}
