// Of the light that the environment's patches could bring to each pixel's surface, the share that
// arrives; see lib/occlusion.glsl. As a ratio, it leaves a surface under the open sky as it was.
#include "lib/view.glsl"

layout(binding = 0) uniform sampler2D u_relief;
layout(binding = 1) uniform sampler2D u_maps;

// Mirrors patch_record.
struct Patch {
    mat3x4 to_map;
    vec4 to_light; // .w: metres a texel
    vec4 light;    // .w: solid angle
    vec4 corner;   // of its map in the atlas; .z: the map's side
};

const int PATCHES = 128;
layout(std140, binding = 2) uniform Sky { Patch u_patches[PATCHES]; };

layout(location = 0) out vec4 o_open;

const float LIFT = 1.25;        // texels
const float DEPTH_STEP = 3e-5;  // twice the maps' precision
const float MIRROR_POWER = 30.0; // a lobe as narrow as the patches can tell

void main() {
    vec4 here = texelFetch(u_relief, ivec2(gl_FragCoord.xy), 0);
    vec3 position = position_at(gl_FragCoord.xy, here.w);
    vec3 mirror = reflect(-direction_to_eye(position), here.xyz);
    vec4 arrives = vec4(1e-12);
    vec4 whole = vec4(1e-12);
    for (int at = 0; at < (here.w == 0.0 ? 0 : PATCHES); at++) {
        Patch sky = u_patches[at];
        vec3 place = vec4(position + here.xyz * (LIFT * sky.to_light.w), 1.0) * sky.to_map;
        vec2 texel = clamp(place.xy, 0.0, sky.corner.z - 1.0);
        float stored = texelFetch(u_maps, ivec2(texel + sky.corner.xy), 0).r;
        bool open = texel != place.xy || min(place.z, 1.0) - DEPTH_STEP <= stored;

        float cosine = max(dot(here.xyz, sky.to_light.xyz), 0.0);
        float lobe = exp2(MIRROR_POWER * (dot(mirror, sky.to_light.xyz) - 1.0)) * min(8.0 * cosine, 1.0);
        vec3 ambient = VIEW.ambient.rgb * sky.light.w; // which nothing hides
        vec3 could = sky.light.rgb + ambient;
        vec3 does = open ? could : ambient;
        whole += vec4(could * cosine, dot(could, vec3(lobe)));
        arrives += vec4(does * cosine, dot(does, vec3(lobe)));
    }
    o_open = arrives / whole;
}
