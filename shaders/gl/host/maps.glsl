// A fragment's texels. MAPS, SECOND_UV_MAPS and MOVED_MAPS have a bit for each slot that has a
// texture, takes the second coordinates or moves them. READ_MAPS is a READ(slot, unit) for each.
// The slots are those of protocol/surface.h.
#define FF_MAP_COLOR 0
#define FF_MAP_METALLIC_ROUGHNESS 1
#define FF_MAP_NORMAL 2
#define FF_MAP_OCCLUSION 3
#define FF_MAP_EMISSIVE 4
#define FF_MAP_SPECULAR 5
#define FF_MAP_SPECULAR_COLOR 6
#define FF_MAP_CLEARCOAT 7
#define FF_MAP_CLEARCOAT_ROUGHNESS 8
#define FF_MAP_CLEARCOAT_NORMAL 9
#define FF_MAP_SHEEN_COLOR 10
#define FF_MAP_SHEEN_ROUGHNESS 11
#define FF_MAP_TRANSMISSION 12
#define FF_MAP_THICKNESS 13
#define FF_MAP_IRIDESCENCE 14
#define FF_MAP_IRIDESCENCE_THICKNESS 15
#define FF_MAP_ANISOTROPY 16
#define FF_MAP_AMBIENT 17
#define FF_MAP_COUNT 18

#ifndef MAPS
#define MAPS 0u
#define SECOND_UV_MAPS 0u
#define MOVED_MAPS 0u
#define READ_MAPS
#endif
#define has_slot(slots, slot) (((slots) >> (slot) & 1u) != 0u)
#define has_map(slot) has_slot(MAPS, slot)

layout(std140, binding = 1) uniform UvRows { vec4 u_uv_rows[2 * FF_MAP_COUNT]; };

#define DECLARE_MAP(slot) layout(binding = slot) uniform sampler2D u_map##slot
DECLARE_MAP(0); DECLARE_MAP(1); DECLARE_MAP(2); DECLARE_MAP(3); DECLARE_MAP(4); DECLARE_MAP(5);
DECLARE_MAP(6); DECLARE_MAP(7); DECLARE_MAP(8); DECLARE_MAP(9); DECLARE_MAP(10); DECLARE_MAP(11);
DECLARE_MAP(12); DECLARE_MAP(13); DECLARE_MAP(14); DECLARE_MAP(15); DECLARE_MAP(16); DECLARE_MAP(17);

// Set by read_maps.
vec4 map_texels[FF_MAP_COUNT];
vec4 map_tangents[FF_MAP_COUNT];
#define map_texel(slot) map_texels[slot]
#define map_tangent(slot) map_tangents[slot]

vec2 map_uv(int slot) {
    vec3 uv = vec3(has_slot(SECOND_UV_MAPS, slot) ? v_uv1 : v_uv0, 1.0);
    return has_slot(MOVED_MAPS, slot) ? vec2(dot(u_uv_rows[2 * slot].xyz, uv), dot(u_uv_rows[2 * slot + 1].xyz, uv)) : uv.xy;
}

float finest_alpha() {
    return textureLod(u_map0, map_uv(FF_MAP_COLOR), 0.0).a;
}

#ifdef WIRES
#define ON_FACE false
#else
#define ON_FACE !in_material(FF_POINTS_OR_LINES)
#endif

// 1 on the front, -1 on the back.
float facing() {
    return in_material(FF_TWO_SIDED) && !gl_FrontFacing ? -1.0 : 1.0;
}

vec4 find_tangent(vec3 position, int slot) {
    if (in_material(FF_VERTEX_TANGENTS)) {
        return vec4(v_tangent.xyz, sign(v_tangent.w)) * facing();
    }
    if (!ON_FACE) {
        return vec4(0.0); // a line has no second direction to derive one from
    }
    vec2 across = dFdx(map_uv(slot));
    vec2 down = dFdy(map_uv(slot));
    float turn = across.x * down.y - across.y * down.x < 0.0 ? -1.0 : 1.0;
    return vec4(unit(dFdx(position) * down.y - dFdy(position) * across.y) * facing(), 1.0) * turn;
}

#define READ(slot, unit) map_texels[slot] = texture(u_map##unit, map_uv(unit));

// It takes derivatives, so it comes before any discard. What is not used is compiled out.
void read_maps(vec3 position) {
    READ_MAPS
    map_tangents[FF_MAP_NORMAL] = find_tangent(position, FF_MAP_NORMAL);
    map_tangents[FF_MAP_CLEARCOAT_NORMAL] = find_tangent(position, FF_MAP_CLEARCOAT_NORMAL);
    map_tangents[FF_MAP_ANISOTROPY] = find_tangent(position, FF_MAP_ANISOTROPY);
}
