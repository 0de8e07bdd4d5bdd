// Lights the G-buffer, once a pixel.
#include "lib/view.glsl"
#include "lib/srgb.glsl"
#include "lib/gbuffer.glsl"
#include "lib/environment.glsl"
#include "lib/pbr.glsl"
#include "lib/lights.glsl"
#include "lib/output.glsl"

layout(binding = 0) uniform usampler2D u_samples;
layout(binding = 1) uniform sampler2D u_depth;

void main() {
    uvec4 texel = texelFetch(u_samples, ivec2(gl_FragCoord.xy), 0);
    if (texel.z == 0u) {
        discard;
    }
    Sample stored = unpack_sample(texel);
    float z = distance_from_depth(texelFetch(u_depth, ivec2(gl_FragCoord.xy), 0).r);
    Surface surface = pbr_surface(position_at(gl_FragCoord.xy, z), stored.normal, stored.color,
                                  stored.metallic_roughness,
                                  vec4(0.04, 0.04, 0.04, 1.0) * stored.specular, stored.occlusion);
    write_lit(stored.emission + reflect_all_light(surface, stored.setup, mat3x4(0.0)), 1.0);
}
