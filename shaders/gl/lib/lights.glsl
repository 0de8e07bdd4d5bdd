// Sums the lights on a `Surface`, whose model provides reflect_light.
// The first SUNS directional lights are in the view. With LAMPS the others are in a table, where
// those that reach everywhere come first and the rest are listed by the cells that they reach.
layout(binding = 19) uniform samplerBuffer u_lamps; // mirrors lamp_record
layout(binding = 20) uniform usamplerBuffer u_cells; // each cell's start, then the lists

const int LAMP_TEXELS = 5;

#include "lib/shadows.glsl"

// Where a surface is.
struct Site {
    vec3 position;
    vec3 face; // the triangle's own normal
    vec3 bulge; // as from smooth_bulge, or 0
    float setup;
    mat3x4 object; // the rows of the node's transform, for OBJECT_LIGHTS
    bool shadowed;
};

// `radiance` where the light gets through. Its shadow is looked up only if that can matter.
vec3 shadowed(vec3 radiance, float shadow, Site site) {
#ifdef SHADOWS
    if (site.shadowed && shadow >= 0.0 && radiance != vec3(0.0)) {
        radiance *= shadow_at(int(shadow), site.position, site.face, site.bulge);
    }
#endif
    return radiance;
}

vec3 reflect_lamp(Surface surface, Site site, int index) {
    vec4 place = texelFetch(u_lamps, LAMP_TEXELS * index); // .w: 1 / range^2
    vec4 color = texelFetch(u_lamps, LAMP_TEXELS * index + 1); // .w: setup
#ifdef LAMP_SHAPES
    vec4 axis = texelFetch(u_lamps, LAMP_TEXELS * index + 2); // towards the light; .w: shadow
    vec4 falloff = texelFetch(u_lamps, LAMP_TEXELS * index + 3); // .w: 1 if directional
    vec4 cone = texelFetch(u_lamps, LAMP_TEXELS * index + 4); // scale, offset, squared, object
#ifdef OBJECT_LIGHTS
    if (cone.w > 0.0) {
        place.xyz = vec4(place.xyz, 1.0) * site.object;
        axis.xyz = normalize(vec4(axis.xyz, 0.0) * site.object);
    }
#endif
    vec3 offset = falloff.w > 0.0 ? axis.xyz : place.xyz - site.position;
#else
    vec3 offset = place.xyz - site.position;
#endif
    float squared = max(dot(offset, offset), 1e-12);
    float inverse = inversesqrt(squared);
    vec3 to_light = offset * inverse;
    float fade = squared * place.w;
    float strength = max(1.0 - fade * fade, 0.0);
#ifdef LAMP_SHAPES
    float inside = clamp(dot(to_light, axis.xyz) * cone.x + cone.y, 0.0, 1.0);
    strength *= inside * (cone.z > 0.0 ? inside : 1.0) /
                max(dot(falloff.xyz, vec3(1.0, squared * inverse, squared)), 1e-12);
#else
    strength *= inverse * inverse;
#endif
#ifdef LIGHT_SETUPS
    strength = color.w == site.setup ? strength : 0.0;
#endif
    vec3 radiance = color.rgb * strength * reflect_light(surface, to_light);
#ifdef LAMP_SHAPES
    radiance = shadowed(radiance, axis.w, site);
#endif
    return radiance;
}

vec3 reflect_lights(Surface surface, Site site) {
    vec3 radiance = vec3(0.0);
#ifdef SUNS
    for (int sun = 0; sun < SUNS; sun++) {
        vec3 color = VIEW.sun_color[sun].rgb;
#ifdef LIGHT_SETUPS
        color = VIEW.sun_direction[sun].w == site.setup ? color : vec3(0.0);
#endif
        radiance += shadowed(color * reflect_light(surface, VIEW.sun_direction[sun].xyz),
                             VIEW.sun_color[sun].w, site);
    }
#endif
#ifdef LAMPS
    for (int index = 0; index < VIEW.grid.w; index++) {
        radiance += reflect_lamp(surface, site, index);
    }
#endif
#ifdef LAMP_CELLS
    float slice = log2(site.position.z) * VIEW.cells.y + VIEW.cells.z;
    ivec3 cell = clamp(ivec3(gl_FragCoord.xy * VIEW.cells.x, slice), ivec3(0), VIEW.grid.xyz - 1);
    int list = (cell.z * VIEW.grid.y + cell.y) * VIEW.grid.x + cell.x;
    int end = int(texelFetch(u_cells, list + 1).r);
    for (int at = int(texelFetch(u_cells, list).r); at < end; at++) {
        radiance += reflect_lamp(surface, site, int(texelFetch(u_cells, at).r));
    }
#endif
    return radiance;
}
