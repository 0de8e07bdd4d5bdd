// How much of a light gets past what casts shadows. The table mirrors ff_shadow_record.
#include "lib/shadow_filter.glsl"

layout(binding = 21) uniform sampler2D u_shadow_atlas;
layout(binding = 22) uniform samplerBuffer u_shadows;

const int SHADOW_TEXELS = 17;
const float SHADOW_PARALLEL = 0.0;
const float SHADOW_CUBE = 2.0;
const float SHADOW_EDGE = 2.0;     // texels that the filter reaches
const float SHADOW_LIFT = 1.0;     // texels by which a surface is raised, for where it curves
const float LEAST_FACING = 0.05;   // the cosine at which a surface counts as edge-on

// Turns a point and a normal into the frame of the cube's face that sees the point.
int choose_face(inout vec3 point, inout vec3 normal) {
    vec3 size = abs(point);
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    point = axis == 0 ? point.yzx : axis == 1 ? point.zxy : point;
    normal = axis == 0 ? normal.yzx : axis == 1 ? normal.zxy : normal;
    float side = point.z < 0.0 ? -1.0 : 1.0;
    point.yz *= side;
    normal.yz *= side;
    return 2 * axis + int(side < 0.0);
}

bool map_holds(vec3 lens, vec2 place, float side) {
    vec2 texel = place * lens.x + lens.yz;
    return min(texel.x, texel.y) >= SHADOW_EDGE && max(texel.x, texel.y) < side - 1.0 - SHADOW_EDGE;
}

// A coarse mesh has triangles that are turned from the light though their smooth normals are not,
// and whose shadows would be jagged. This lifts such a point towards the round surface.
vec3 past_terminator(vec3 ray, vec3 face, vec3 bulge) {
    return dot(bulge, ray) < 0.0 ? bulge * (0.5 * max(dot(face, ray), 0.0)) : vec3(0.0);
}

// `face` is the normal of the triangle itself. All are in the camera's space.
float shadow_at(int shadow, vec3 position, vec3 face, vec3 bulge) {
    int record = SHADOW_TEXELS * shadow;
    mat3x4 rows = mat3x4(texelFetch(u_shadows, record), texelFetch(u_shadows, record + 1),
                         texelFetch(u_shadows, record + 2));
    vec4 about = texelFetch(u_shadows, record + 3); // kind, maps, bias, side
    vec2 to_depth = texelFetch(u_shadows, record + 4).xy;
    vec3 point = vec4(position, 1.0) * rows;
    vec3 normal = vec4(face, 0.0) * rows;
    bool parallel = about.x == SHADOW_PARALLEL;
    point += past_terminator(parallel ? vec3(0.0, 0.0, 1.0) : normalize(point), normal, vec4(bulge, 0.0) * rows);
    int map = about.x == SHADOW_CUBE ? choose_face(point, normal) : 0;
    vec2 place = parallel ? point.xy : point.xy / max(point.z, 1e-20);
    vec3 lens = texelFetch(u_shadows, record + 5 + 2 * map).xyz; // focal length, centre
    while (parallel && map + 1 < int(about.y) && !map_holds(lens, place, about.w)) {
        map++;
        lens = texelFetch(u_shadows, record + 5 + 2 * map).xyz;
    }
    if (about.y == 0.0 || !map_holds(lens, place, about.w) || (!parallel && point.z <= 0.0)) {
        return 1.0;
    }

    float reach = parallel ? 1.0 : length(point);
    float facing = parallel ? normal.z : dot(normal, point);
    normal *= facing < 0.0 ? -1.0 : 1.0;
    facing = max(abs(facing), LEAST_FACING * reach);
    float rounding = 2e-6 * (length(position) + length(point));
    float lift = (about.z + rounding + SHADOW_LIFT * (parallel ? 1.0 : point.z) / lens.x) / facing;
    float depth = parallel ? (point.z - lift) * to_depth.x + to_depth.y - 2e-7
                           : to_depth.y / point.z * (1.0 + lift);
    vec2 slope = normal.xy * (parallel ? -to_depth.x : to_depth.y) / (facing * lens.x);
    vec2 corner = texelFetch(u_shadows, record + 6 + 2 * map).xy;
    return filter_shadow(u_shadow_atlas, place * lens.x + lens.yz + corner, depth, slope, parallel ? -1.0 : 1.0);
}
