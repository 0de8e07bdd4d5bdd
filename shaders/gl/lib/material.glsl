// A fragment's material. For each texture in use, materials.c defines NAME_MAP as the expression
// that samples it and NAME_UV as its coordinates.
#define VARYING in
#include "lib/varyings.glsl"
#include "lib/view.glsl"
#include "lib/srgb.glsl"

// Mirrors material_block.
layout(std140, binding = 1) uniform Material {
    vec3 emissive;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    vec3 specular_color;
    float specular;
    vec3 phong_ambient;
    float shininess;
    vec3 phong_diffuse;
    float ior;
    vec4 phong_specular;
    vec4 ptex; // exposure, 1 / gamma, saturation
    vec3 clearcoat; // strength, roughness, normal scale
    float transmission;
    vec4 sheen; // colour, roughness
    vec3 absorption; // a metre
    float thickness;
    vec4 iridescence; // strength, index of refraction, least and most thickness
    vec4 anisotropy; // cosine and sine of its rotation, strength
    vec4 uv_rows[36];
} u_material;

#define DECLARE_MAP(slot) layout(binding = slot) uniform sampler2D u_map##slot
DECLARE_MAP(0); DECLARE_MAP(1); DECLARE_MAP(2); DECLARE_MAP(3); DECLARE_MAP(4); DECLARE_MAP(5);
DECLARE_MAP(6); DECLARE_MAP(7); DECLARE_MAP(8); DECLARE_MAP(9); DECLARE_MAP(10); DECLARE_MAP(11);
DECLARE_MAP(12); DECLARE_MAP(13); DECLARE_MAP(14); DECLARE_MAP(15); DECLARE_MAP(16); DECLARE_MAP(17);

vec2 moved_uv(vec2 uv, int slot) {
    return vec2(dot(u_material.uv_rows[2 * slot].xyz, vec3(uv, 1.0)),
                dot(u_material.uv_rows[2 * slot + 1].xyz, vec3(uv, 1.0)));
}

vec3 fragment_position() {
#ifdef ORTHOGRAPHIC
    return position_at(gl_FragCoord.xy, distance_from_depth(gl_FragCoord.z));
#else
    return position_at(gl_FragCoord.xy, 1.0 / gl_FragCoord.w);
#endif
}

// The material's colour with the instance's and the vertex's, but without its texture.
vec4 plain_color() {
#ifdef VERTEX_COLORS
    return v_color * v_vertex_color;
#else
    return v_color;
#endif
}

// Linear colour and coverage. A cut-out's holes are discarded here.
vec4 base_color() {
    vec4 color = plain_color();
#if defined(COLOR_MAP) && defined(PTEX)
    vec3 texel = COLOR_MAP.rgb * u_material.ptex.x;
    float grey = sqrt(dot(texel * texel, vec3(0.299, 0.587, 0.114)));
    texel = clamp(mix(vec3(grey), texel, u_material.ptex.z), 1e-20, 1.0);
    color.rgb *= from_srgb(pow(texel, u_material.ptex.yyy));
#elif defined(COLOR_MAP)
    color *= COLOR_MAP;
#endif
#ifdef CUT_OUT
    if (color.a < u_material.alpha_cutoff) {
        discard;
    }
#endif
#ifndef BLENDED
    color.a = 1.0;
#endif
    return color;
}

vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-37));
}

// 1 on the front, -1 on the back.
float facing() {
#ifdef TWO_SIDED
    return gl_FrontFacing ? 1.0 : -1.0;
#else
    return 1.0;
#endif
}

// The normal of the triangle itself. A point or a line has none, and faces the eye.
vec3 face_normal(vec3 position) {
#if defined(POINTS_OR_LINES) || defined(WIRES)
    return direction_to_eye(position);
#else
    return unit(cross(unit(dFdy(position)), unit(dFdx(position))));
#endif
}

// The normal of the side that is seen, before any normal map.
vec3 smooth_normal(vec3 position) {
#ifdef VERTEX_NORMALS
    return unit(v_normal) * facing();
#else
    return face_normal(position);
#endif
}

// Tangent, bitangent and normal of the side that is seen. As in glTF, the bitangent points up the
// texture, against v.
mat3 tangent_frame(vec3 position, vec3 normal, vec2 uv) {
#ifdef VERTEX_TANGENTS
    vec3 tangent = unit(v_tangent.xyz - normal * dot(normal, v_tangent.xyz));
    return mat3(tangent * facing(), cross(normal, tangent) * sign(v_tangent.w), normal);
#else
    vec2 across = dFdx(uv);
    vec2 down = dFdy(uv);
    float turn = across.x * down.y - across.y * down.x < 0.0 ? -1.0 : 1.0;
    vec3 along_u = unit(dFdx(position) * down.y - dFdy(position) * across.y) * turn;
    vec3 tangent = unit(along_u - normal * dot(normal, along_u));
    return mat3(tangent * facing(), cross(normal, tangent) * (turn * facing()), normal);
#endif
}

vec3 bent_normal(mat3 frame, vec3 texel, float scale) {
    return unit(frame * ((2.0 * texel - 1.0) * vec3(scale, scale, 1.0)));
}

vec3 shading_normal(vec3 position, vec3 normal) {
#ifdef NORMAL_MAP
    mat3 frame = tangent_frame(position, normal, NORMAL_UV);
    return bent_normal(frame, NORMAL_MAP.rgb, u_material.normal_scale);
#else
    return normal;
#endif
}

vec2 metallic_roughness() {
    vec2 value = vec2(u_material.metallic, u_material.roughness);
#ifdef METALLIC_ROUGHNESS_MAP
    value *= METALLIC_ROUGHNESS_MAP.bg;
#endif
    return value;
}

float baked_occlusion() {
#ifdef OCCLUSION_MAP
    return mix(1.0, OCCLUSION_MAP.r, u_material.occlusion_strength);
#else
    return 1.0;
#endif
}

vec3 emission() {
#ifdef EMISSIVE_MAP
    return u_material.emissive * EMISSIVE_MAP.rgb;
#else
    return u_material.emissive;
#endif
}

float transmission() {
#if defined(TRANSMISSION) && defined(TRANSMISSION_MAP)
    return u_material.transmission * TRANSMISSION_MAP.r;
#elif defined(TRANSMISSION)
    return u_material.transmission;
#else
    return 0.0;
#endif
}
