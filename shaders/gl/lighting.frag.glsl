// Lights the G-buffer, once a pixel.
#include "lib/view.glsl"
#include "lib/srgb.glsl"
#include "lib/gbuffer.glsl"
#include "lib/environment.glsl"
#include "lib/occlusion.glsl"
#include "lib/pbr.glsl"
#define Surface Pbr
#include "lib/lights.glsl"
#include "lib/output.glsl"

layout(binding = 0) uniform usampler2D u_samples;
layout(binding = 1) uniform sampler2D u_depth;

vec3 position_beside(ivec2 offset) {
    ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), ivec2(VIEW.size.xy) - 1);
    float z = distance_from_depth(max(texelFetch(u_depth, pixel, 0).r, 1e-20));
    return position_at(vec2(pixel) + 0.5, z);
}

// The shorter step to a neighbour, which is the likelier to stay on the surface.
vec3 step_along(vec3 position, ivec2 axis) {
    vec3 forth = position_beside(axis) - position;
    vec3 back = position - position_beside(-axis);
    bool shorter = dot(forth, forth) < dot(back, back);
    return normalize(back == vec3(0.0) || (shorter && forth != vec3(0.0)) ? forth + 1e-18 : back);
}

// As smooth_bulge in forward.frag.glsl. The neighbours may be other surfaces, so the pixel's size is
// not taken from them, and where the normal does not turn there is none.
vec3 stored_bulge(vec3 position, vec3 normal) {
    const float MOST_PIXELS = 1000.0;
    float pixel_size = dot(abs(position_at(gl_FragCoord.xy + 1.0, position.z) - position), vec3(1.0));
    float turn = length(dFdx(normal)) + length(dFdy(normal));
    return normal * (turn > 0.2 / MOST_PIXELS ? pixel_size / max(turn, 1.0 / MOST_PIXELS) : 0.0);
}

void main() {
    uvec4 texel = texelFetch(u_samples, ivec2(gl_FragCoord.xy), 0);
    Sample stored = unpack_sample(texel);
#if defined(LAMPS) || defined(SHADOWS) || defined(OCCLUSION_IMAGE)
    vec3 position = position_beside(ivec2(0));
#else
    vec3 position = position_at(gl_FragCoord.xy, 1.0); // only its direction matters
#endif
    vec3 bulge = stored_bulge(position, stored.normal);
    if (texel.z == 0u) {
        discard;
    }
    vec3 face = normalize(cross(step_along(position, ivec2(0, 1)), step_along(position, ivec2(1, 0))) + 1e-9 * stored.normal);
    Pbr surface = pbr_surface(position, stored.normal, stored.color, stored.metallic_roughness,
                              vec4(0.04, 0.04, 0.04, 1.0) * stored.specular, stored.color);
    write_lit(stored.emission + reflect_far_light(surface, openness_at(position, stored.normal)) * unbaked(stored.occlusion) +
                  reflect_lights(surface, Site(position, face, bulge, stored.setup, mat3x4(0.0), true)),
              1.0);
}
