// Stores a core PBR surface for lighting.frag.glsl.
#include "lib/material.glsl"
#include "lib/gbuffer.glsl"
#include "lib/ids.glsl"

layout(location = 0) out uvec4 o_sample;

void main() {
    vec3 position = fragment_position();
    vec3 normal = shading_normal(position, smooth_normal(position));
    o_sample = pack_sample(Sample(base_color().rgb, baked_occlusion(), normal, metallic_roughness(),
                                  u_material.specular, v_setup, emission()));
    write_ids();
}
