// A work group flattens one cluster of splats, and sorts it.
#define LAYER 0
#include "gl/host/view.glsl"
#include "gl/host/flat_splats.glsl"
#include "lib/cloud_record.glsl"

layout(local_size_x = 64) in;

// The first three hold a section of the mesh's splats.
layout(std430, binding = 0) readonly buffer Centres { float u_centres[]; };
layout(std430, binding = 1) readonly buffer Shapes { vec4 u_shapes[]; };
layout(std430, binding = 2) readonly buffer Harmonics { uvec2 u_harmonics[]; };
layout(std430, binding = 3) readonly buffer Clusters { uvec2 u_clusters[]; };
layout(std430, binding = 4) readonly buffer Cloud { ff_cloud_record CLOUD; };
layout(binding = 0, rgba32ui) writeonly uniform uimage2DArray u_splats;
layout(binding = 1, rg32ui) writeonly uniform uimage2D u_order;
layout(location = 0) uniform uvec4 u_numbers; // the first cluster, the section's start and end, 1 + the item
layout(location = 1) uniform uint u_band_pixels;

uint g_splat; // in the section
shared uint s_keys[gl_WorkGroupSize.x];

vec4 harmonics(int group, int channel) {
    uvec2 halves = u_harmonics[3 * (int(g_splat) * CLOUD.groups + group) + channel];
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

#include "lib/splats.glsl"

void write(uint index, int layer, vec3 numbers, uint last) {
    imageStore(u_splats, ivec3(place_of(index), layer), uvec4(floatBitsToUint(numbers), last));
}

void main() {
    uint own = gl_LocalInvocationID.x;
    uint cluster = u_numbers.x + gl_WorkGroupID.x;
    uint first = cluster * gl_WorkGroupSize.x;
    uint element = u_clusters[cluster].y + own;
    g_splat = min(element, u_numbers.z - 1u) - u_numbers.y;
    vec3 centre = vec3(u_centres[3u * g_splat], u_centres[3u * g_splat + 1u], u_centres[3u * g_splat + 2u]);
    vec4 rest = u_shapes[2u * g_splat + 1u];
    Splat splat = Splat(centre, u_shapes[2u * g_splat], rest.xyz, rest.w);
    FlatSplat result = flatten_splat(splat);
    uint key = UNSEEN;
    if (result.seen && element < u_numbers.z) {
        key = floatBitsToUint(result.order);
        Footprint print = result.footprint;
        uvec4 bands = uvec4(result.box) / u_band_pixels;
        write(first + own, SPLAT_PLACE, vec3(print.centre, print.across), floatBitsToUint(print.shear));
        write(first + own, SPLAT_DEPTH, vec3(print.down, print.strength, result.centre.z), element);
        write(first + own, SPLAT_COLOR, splat_color(centre), u_numbers.w);
        write(first + own, SPLAT_SURFACE, splat_normal(splat, result.centre),
              bands.x | bands.y << 8 | bands.z << 16 | bands.w << 24);
    }
    s_keys[own] = key;
    barrier();
    uint rank = 0u;
    for (uint other = 0u; other < gl_WorkGroupSize.x; other++) {
        rank += uint(s_keys[other] < key || (s_keys[other] == key && other < own));
    }
    imageStore(u_order, place_of(first + rank), uvec4(key, first + own, 0u, 0u));
}
