// Of the light that the environment's patches could bring to each pixel's surface, the share that
// arrives; see lib/occlusion.glsl. As a ratio, it leaves a surface under the open sky as it was.
#include "lib/view.glsl"
#include "lib/environment.glsl"
#include "lib/pattern.glsl"
#include "lib/shadow_filter.glsl"

layout(binding = 0) uniform sampler2D u_relief;
layout(binding = 1) uniform sampler2D u_maps;
layout(location = 0) uniform ivec2 u_counts; // of the patches that are suns, and of all

// Mirrors patch_record.
struct Patch {
    mat3x4 to_map;
    vec4 to_light; // .w: metres a texel
    vec4 light;    // .w: solid angle
    vec2 corner;   // of its map in the atlas
    float side;
    float radius;      // in radians
    float texel_depth; // a texel's width, in stored depth
    float middle;      // the stored depth of the scene's middle
};

const int MOST_PATCHES = 128;
layout(std140, binding = 2) uniform Sky { Patch u_patches[MOST_PATCHES]; };

layout(location = 0) out vec4 o_open;
layout(location = 1) out vec4 o_hidden;

const float LIFT = 1.25;         // texels
const float DEPTH_STEP = 3e-5;   // twice the maps' precision
const float FILTER_EDGE = 2.0;   // texels
const float LEAST_FACING = 0.1;
const vec2 GOLDEN_TURN = vec2(-0.7373689, 0.6754903);
const float MIRROR_POWER = 30.0; // a lobe as narrow as the patches can tell

struct Sums {
    vec4 could, does; // .a is of the mirror's lobe
    vec4 hidden;      // direction, solid angle
    float solid_angle;
};

vec3 place_on(Patch sky, vec3 position, vec3 normal) {
    return vec4(position + normal * (LIFT * sky.to_light.w), 1.0) * sky.to_map;
}

// How the surface's depth in a map changes from texel to texel.
vec2 slope_on(Patch sky, vec3 normal) {
    vec2 lean = (vec4(normal, 0.0) * sky.to_map).xy * sky.to_light.w;
    return lean * sky.texel_depth / max(dot(normal, sky.to_light.xyz), LEAST_FACING);
}

// How far before a place in the map something lies; not above 0 if nothing does.
float gap_before(Patch sky, vec3 place) {
    vec2 texel = clamp(place.xy, 0.0, sky.side - 1.0);
    float stored = texelFetch(u_maps, ivec2(texel + sky.corner), 0).r;
    return texel == place.xy ? min(place.z, 1.0) - DEPTH_STEP - stored : 0.0;
}

// Whether light comes from the point `aim` of the patch, which is a unit disc. The map looks at
// its centre, so the look-up moves aside by more the farther off the obstacle is: as far as one is
// found on the way to the centre, else as far as the scene's middle. The floor goes on beyond the
// map, so what it hides stays hidden.
float passes(Patch sky, vec3 position, vec3 normal, vec2 aim) {
    vec3 place = place_on(sky, position, normal);
    float gap = gap_before(sky, place);
    float reach = gap > 0.0 ? gap : max(place.z - sky.middle, 0.0);
    vec2 aside = aim * (sky.radius * reach / sky.texel_depth);
    float gap_aside = gap_before(sky, place + vec3(aside, dot(aside, slope_on(sky, normal))));
    bool under_floor = gap > 0.0 && dot(sky.to_light.xyz, VIEW.floor_plane.xyz) < 0.0;
    return float(gap_aside <= 0.5 * reach && !under_floor);
}

float passes_smoothly(Patch sky, vec3 position, vec3 normal) {
    vec3 place = place_on(sky, position, normal);
    vec2 texel = clamp(place.xy, FILTER_EDGE, sky.side - FILTER_EDGE - 1.0);
    float open = filter_shadow(u_maps, texel - 0.5 + sky.corner, place.z - DEPTH_STEP, slope_on(sky, normal), -1.0);
    return texel == place.xy ? open : 1.0;
}

void add(inout Sums sums, Patch sky, float open, vec3 normal, vec3 mirror) {
    float cosine = max(dot(normal, sky.to_light.xyz), 0.0);
    float lobe = exp2(MIRROR_POWER * (dot(mirror, sky.to_light.xyz) - 1.0)) * min(8.0 * cosine, 1.0);
    vec3 ambient = VIEW.ambient.rgb * sky.light.w; // which nothing hides
    vec3 could = sky.light.rgb + ambient;
    vec3 does = sky.light.rgb * open + ambient;
    sums.could += vec4(could * cosine, dot(could, vec3(lobe)));
    sums.does += vec4(does * cosine, dot(does, vec3(lobe)));
    sums.hidden += vec4(sky.to_light.xyz, 1.0) * (cosine * sky.light.w * (1.0 - open));
    sums.solid_angle += cosine * sky.light.w;
}

void main() {
    vec4 here = texelFetch(u_relief, ivec2(gl_FragCoord.xy), 0);
    vec3 position = position_at(gl_FragCoord.xy, here.w);
    vec3 mirror = reflect(-direction_to_eye(position), here.xyz);
    Sums sums = Sums(vec4(1e-12), vec4(1e-12), vec4(0.0), 1e-12);
    for (int at = 0; at < u_counts.x && here.w != 0.0; at++) {
        add(sums, u_patches[at], passes_smoothly(u_patches[at], position, here.xyz), here.xyz, mirror);
    }
    float place = pattern_in_picture();
    vec2 aim = sqrt(place) * vec2(cos(38.4 * place), sin(38.4 * place));
    for (int at = u_counts.x; at < u_counts.y && here.w != 0.0; at++) {
        aim *= mat2(GOLDEN_TURN, -GOLDEN_TURN.y, GOLDEN_TURN.x);
        add(sums, u_patches[at], passes(u_patches[at], position, here.xyz, aim), here.xyz, mirror);
    }
    o_open = sums.does / sums.could;
    float ambient_share = dot(VIEW.ambient.rgb, vec3(sums.solid_angle)) / dot(sums.could.rgb, vec3(1.0));
    vec3 beyond = (far_irradiance(1e-9 * here.xyz - sums.hidden.xyz) + 1e-9) / (far_irradiance(here.xyz) + 1e-9);
    o_hidden = vec4(min(beyond, 65000.0), sums.hidden.a / sums.solid_angle * max(1.0 - ambient_share, 0.0));
}
