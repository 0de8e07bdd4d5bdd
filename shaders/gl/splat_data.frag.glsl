// The splat that makes each pixel solid, with the outputs of data.frag.glsl. In a relief it faces
// the camera.
#include "gl/host/view.glsl"
#include "gl/host/flat_splats.glsl"
#include "lib/display.glsl"
#include "lib/splat_cover.glsl"

layout(binding = 0) uniform usampler2DArray u_found;
layout(binding = 1) uniform usampler2DArray u_splats;

layout(location = 0) out vec4 o_normal;
layout(location = 1) out vec4 o_albedo;
layout(location = 2) out uint o_item;
layout(location = 3) out uint o_element;

void main() {
    uint found = texel_at(u_found, gl_FragCoord.xy).r;
    if (found == 0u) {
        discard;
    }
    uvec4 depth = splat_texel(u_splats, found - 1u, SPLAT_DEPTH);
    uvec4 color = splat_texel(u_splats, found - 1u, SPLAT_COLOR);
    float z = uintBitsToFloat(depth.z);
    vec4 clip = clip_position(vec3(0.0, 0.0, z));
    gl_FragDepth = clip.z / clip.w;
#ifdef RELIEF_IMAGE
    o_normal = vec4(0.0, 0.0, -1.0, z);
#else
    o_normal = vec4(uintBitsToFloat(splat_texel(u_splats, found - 1u, SPLAT_SURFACE).xyz), 0.0);
#endif
    o_albedo = vec4(decoded(min(uintBitsToFloat(color.xyz), 1.0)), 0.0);
    o_item = color.w;
    o_element = depth.w;
}
