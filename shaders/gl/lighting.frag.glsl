// Lights the G-buffer, once a pixel.
#include "gl/host/view.glsl"
#include "lib/display.glsl"
ff_material_record MATERIAL; // core PBR reads none
#define object_row(row) vec4(0.0)
#include "gl/host/lights.glsl"
#include "gl/host/gbuffer.glsl"
#include "gl/host/output.glsl"

layout(binding = 0) uniform usampler2DArray u_samples;
layout(binding = 1) uniform sampler2DArray u_depth;

vec3 position_beside(ivec2 offset) {
    ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), ivec2(VIEW.size.xy) - 1);
    float z = distance_from_depth(max(texel_at(u_depth, pixel).r, 1e-20));
    return position_at(vec2(pixel) + 0.5, z);
}

// The shorter step to a neighbour, which is the likelier to stay on the surface.
vec3 step_along(vec3 position, ivec2 axis) {
    vec3 forth = position_beside(axis) - position;
    vec3 back = position - position_beside(-axis);
    bool shorter = dot(forth, forth) < dot(back, back);
    return unit(back == vec3(0.0) || (shorter && forth != vec3(0.0)) ? forth + 1e-18 : back);
}

void main() {
    uvec4 texel = texel_at(u_samples, gl_FragCoord.xy);
    Sample stored = unpack_sample(texel);
    vec3 position = position_beside(ivec2(0));
    // The neighbours may be other surfaces, so the pixel's size is not taken from them.
    vec3 bulge = smooth_bulge(stored.normal, total(abs(position_at(gl_FragCoord.xy + 1.0, position.z) - position)),
                              length(dFdx(stored.normal)) + length(dFdy(stored.normal)));
    if (texel.z == 0u) {
        discard;
    }
    vec3 face = unit(cross(step_along(position, ivec2(0, 1)), step_along(position, ivec2(1, 0))) + 1e-9 * stored.normal);
    Surface surface;
    make_pbr(surface.base, direction_to_eye(position), stored.normal, stored.color, stored.metallic_roughness,
             core_dielectric(stored.specular), stored.color);
    find_lamps(position.z);
    Site site = Site(position, face, bulge, stored.setup);
    write_lit(stored.emission + reflect_all(surface, site, gl_FragCoord.xy, stored.normal, stored.occlusion), 1.0);
}
