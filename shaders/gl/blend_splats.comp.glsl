// Adds a slice of the order behind what earlier slices left in a square of pixels: the splats that
// are in both of its bands. With GAPS, only those in each pixel's gap, unless that holds all.
#define LAYER 0
#include "gl/host/view.glsl"
#include "gl/host/splat_bands.glsl"
#include "gl/host/splat_gaps.glsl"
#include "gl/host/tally.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
const uint WORDS_AT_ONCE = 256u;

layout(binding = 0, rgba32f) uniform image2DArray u_color; // premultiplied sRGB
layout(binding = 1, r32ui) uniform uimage2DArray u_found;  // 1 + the splat that makes it solid, or 0

shared uint s_words[WORDS_AT_ONCE];
shared uint s_filled[WORDS_AT_ONCE / 32u]; // a bit for each of those that is not zero
shared bool s_open;

vec3 g_color;
float g_clear;
uint g_found;
vec2 g_gap;
bool g_open;

void add(uint rank) {
    uvec2 entry = texelFetch(u_order, place_of(u_slice.x + rank), 0).xy;
    vec4 place = uintBitsToFloat(splat_texel(u_splats, entry.y, SPLAT_PLACE));
    vec3 rest = uintBitsToFloat(splat_texel(u_splats, entry.y, SPLAT_DEPTH).xyz);
    float alpha = splat_alpha(Footprint(place.xy, place.z, place.w, rest.x, rest.y), vec2(gl_GlobalInvocationID.xy) + 0.5);
    if (alpha > 0.0 && rest.z >= g_gap.x && rest.z < g_gap.y) {
        float solid = solid_clearness(VIEW.solid_alpha);
        g_color += uintBitsToFloat(splat_texel(u_splats, entry.y, SPLAT_COLOR).xyz) * (alpha * g_clear);
        g_clear -= alpha * g_clear;
        g_open = g_clear > LEAST_CLEAR;
        g_clear = g_open ? g_clear : 0.0;
        g_found = g_found == 0u && g_clear <= solid ? entry.y + 1u : g_found;
    }
}

void add_words(uint first) {
    for (uint part = 0u; part < s_filled.length(); part++) {
        for (uint filled = s_filled[part]; filled != 0u && g_open; filled &= filled - 1u) {
            uint word = 32u * part + findLSB(filled);
            for (uint bits = s_words[word]; bits != 0u && g_open; bits &= bits - 1u) {
                add(32u * (first + word) + findLSB(bits));
            }
        }
    }
}

void start(ivec3 pixel, bool within) {
    bool goes_on = within && u_slice.x > 0u;
    vec4 color = goes_on ? imageLoad(u_color, pixel) : vec4(0.0);
    g_color = color.rgb;
    g_clear = 1.0 - color.a;
    g_open = within && g_clear > 0.0;
#ifdef GAPS
    g_found = 0u;
    g_gap = within ? gap_at(pixel.xy) : vec2(0.0);
    g_open = g_open && g_gap.x < g_gap.y && !holds_all(g_gap);
#else
    g_found = goes_on ? imageLoad(u_found, pixel).r : 0u;
    g_gap = vec2(0.0, ENDLESS);
#endif
}

void main() {
    ivec3 pixel = ivec3(gl_GlobalInvocationID.xy, 0);
    bool within = all(lessThan(pixel.xy, ivec2(VIEW.size)));
    start(pixel, within);
    uint own = gl_LocalInvocationIndex;
    uvec2 bands = (gl_WorkGroupID.xy * gl_WorkGroupSize.xy / u_slice.w + uvec2(0u, u_slice.z)) * u_slice.y;
    bool any_open = true;
    for (uint first = 0u; first < u_slice.y && any_open; first += WORDS_AT_ONCE) {
        if (own < s_filled.length()) {
            s_filled[own] = 0u;
            s_open = false;
        }
        barrier();
        uint word = first + own;
        s_words[own] = word < u_slice.y ? u_bands[bands.x + word] & u_bands[bands.y + word] : 0u;
        if (s_words[own] != 0u) {
            atomicOr(s_filled[own / 32u], 1u << own % 32u);
        }
        if (g_open) {
            s_open = true;
        }
        barrier();
        any_open = s_open;
        add_words(first);
        barrier();
    }
    if (within) {
        imageStore(u_color, pixel, vec4(g_color, 1.0 - g_clear));
#ifndef GAPS
        imageStore(u_found, pixel, uvec4(g_found));
        if (g_clear < 1.0 && u_tallies[0].passed == 0u) {
            u_tallies[0].passed = 1u;
        }
#endif
    }
}
