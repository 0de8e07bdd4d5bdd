// Stores a core PBR surface for lighting.frag.glsl.
#include "gl/host/material.glsl"
#include "gl/host/gbuffer.glsl"
#include "gl/host/ids.glsl"

layout(location = 0) out uvec4 o_sample;

void main() {
    Point point = read_point();
    discard_holes(point);
    o_sample = pack_sample(Sample(base_color(point.plain).rgb, baked_occlusion(), shading_normal(point.normal),
                                  metallic_roughness(), MATERIAL.specular, float(v_numbers.z), emission()));
    write_ids();
}
