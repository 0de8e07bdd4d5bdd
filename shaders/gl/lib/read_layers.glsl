// Reads a PBR material's factors and maps into a Layered surface.
#include "lib/thin_film.glsl"

Pbr read_base(vec3 position, vec3 normal, vec3 color) {
    color = clamp(color, 0.0, 1.0); // as the G-buffer holds it
    vec2 finish = metallic_roughness();
    vec4 specular = vec4(u_material.specular_color, 1.0);
#ifdef SPECULAR_COLOR_MAP
    specular *= SPECULAR_COLOR_MAP;
#endif
#ifdef SPECULAR_GLOSSINESS
    finish = vec2(0.0, 1.0 - (1.0 - u_material.roughness) * specular.a);
    vec4 dielectric = vec4(min(specular.rgb, 1.0), min(50.0 * max(specular.r, max(specular.g, specular.b)), 1.0));
#else
    float head_on = (u_material.ior - 1.0) / (u_material.ior + 1.0);
    vec4 dielectric = vec4(min(specular.rgb * (head_on * head_on), 1.0), 1.0) * u_material.specular;
#endif
#ifdef SPECULAR_MAP
    dielectric *= SPECULAR_MAP.a;
#endif
    vec3 metal = color;
#ifdef IRIDESCENCE
    vec4 film = u_material.iridescence;
#ifdef IRIDESCENCE_MAP
    film.x *= IRIDESCENCE_MAP.r;
#endif
#ifdef IRIDESCENCE_THICKNESS_MAP
    film.w = mix(film.z, film.w, IRIDESCENCE_THICKNESS_MAP.g);
#endif
    float cosine = clamp(dot(normal, direction_to_eye(position)), 0.0, 1.0);
    dielectric.rgb = mix(dielectric.rgb, under_film(dielectric.rgb, cosine, film.y, film.w), film.x);
    metal = mix(metal, under_film(metal, cosine, film.y, film.w), film.x);
#endif
    return pbr_surface(position, normal, color, finish, dielectric, metal);
}

void read_anisotropy(inout Layered surface, vec3 position, vec3 geometric) {
    vec3 stretch = u_material.anisotropy.xyz;
#if defined(ANISOTROPY_MAP)
    vec3 texel = ANISOTROPY_MAP.rgb;
    stretch = vec3(mat2(stretch.xy, -stretch.y, stretch.x) * (2.0 * texel.xy - 1.0), stretch.z * texel.z);
    vec2 uv = ANISOTROPY_UV;
#elif defined(NORMAL_MAP)
    vec2 uv = NORMAL_UV;
#else
    vec2 uv = v_uv0;
#endif
    vec3 tangent = tangent_frame(position, geometric, uv) * vec3(stretch.xy, 0.0);
    tangent = unit(tangent - surface.base.normal * dot(surface.base.normal, tangent));
    bool lost = dot(tangent, tangent) < 0.5; // without texture coordinates
    surface.tangent = lost ? unit(cross(surface.base.normal, vec3(0.36, 0.48, 0.8))) : tangent;
    surface.anisotropy = lost ? 0.0 : min(abs(stretch.z), 1.0);
}

void read_sheen(inout Layered surface) {
    vec4 sheen = u_material.sheen;
#ifdef SHEEN_COLOR_MAP
    sheen.rgb *= SHEEN_COLOR_MAP.rgb;
#endif
#ifdef SHEEN_ROUGHNESS_MAP
    sheen.a *= SHEEN_ROUGHNESS_MAP.a;
#endif
    surface.sheen = sheen.rgb;
    surface.sheen_roughness = clamp(sheen.a, 0.1, 1.0);
}

void read_clearcoat(inout Layered surface, vec3 position, vec3 normal) {
    vec3 coat = u_material.clearcoat;
#ifdef CLEARCOAT_MAP
    coat.x *= CLEARCOAT_MAP.r;
#endif
#ifdef CLEARCOAT_ROUGHNESS_MAP
    coat.y *= CLEARCOAT_ROUGHNESS_MAP.g;
#endif
#ifdef CLEARCOAT_NORMAL_MAP
    normal = bent_normal(tangent_frame(position, normal, CLEARCOAT_NORMAL_UV), CLEARCOAT_NORMAL_MAP.rgb, coat.z);
#endif
    surface.clearcoat = min(coat.x, 1.0);
    surface.coat = pbr_surface(position, normal, vec3(0.0), vec2(0.0, coat.y), vec4(0.04, 0.04, 0.04, 1.0), vec3(0.0));
}

// What a shader is not specialised for is never used, and so is compiled away.
Layered read_layers(vec3 position, vec3 geometric, vec3 color) {
    Layered surface;
    surface.base = read_base(position, shading_normal(position, geometric), color);
    read_anisotropy(surface, position, geometric);
    read_sheen(surface);
    read_clearcoat(surface, position, geometric);
    return surface;
}
