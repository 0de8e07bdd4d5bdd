// Sums the lights on a `Surface`, whose model provides reflect_light and reflect_far_light.
// The first SUNS directional lights are in the view. With LAMPS the others are in a table, where
// those that reach everywhere come first and the rest are listed by the cells that they reach.
layout(binding = 19) uniform samplerBuffer u_lamps; // mirrors lamp_record
layout(binding = 20) uniform usamplerBuffer u_cells; // each cell's start, then the lists

const int LAMP_TEXELS = 5;

// `object` holds the rows of the shaded node's transform, for OBJECT_LIGHTS.
vec3 reflect_lamp(Surface surface, int index, float setup, mat3x4 object) {
    vec4 place = texelFetch(u_lamps, LAMP_TEXELS * index); // .w: 1 / range^2
    vec4 color = texelFetch(u_lamps, LAMP_TEXELS * index + 1); // .w: setup
#ifdef LAMP_SHAPES
    vec4 axis = texelFetch(u_lamps, LAMP_TEXELS * index + 2); // towards the light; .w: shadow
    vec4 falloff = texelFetch(u_lamps, LAMP_TEXELS * index + 3); // .w: 1 if directional
    vec4 cone = texelFetch(u_lamps, LAMP_TEXELS * index + 4); // scale, offset, squared, object
#ifdef OBJECT_LIGHTS
    if (cone.w > 0.0) {
        place.xyz = vec4(place.xyz, 1.0) * object;
        axis.xyz = normalize(vec4(axis.xyz, 0.0) * object);
    }
#endif
    vec3 offset = falloff.w > 0.0 ? axis.xyz : place.xyz - surface.position;
#else
    vec3 offset = place.xyz - surface.position;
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
    strength = color.w == setup ? strength : 0.0;
#endif
    return color.rgb * strength * reflect_light(surface, to_light);
}

vec3 reflect_all_light(Surface surface, float setup, mat3x4 object) {
    vec3 radiance = reflect_far_light(surface);
#ifdef SUNS
    for (int sun = 0; sun < SUNS; sun++) {
        vec3 color = VIEW.sun_color[sun].rgb;
#ifdef LIGHT_SETUPS
        color = VIEW.sun_direction[sun].w == setup ? color : vec3(0.0);
#endif
        radiance += color * reflect_light(surface, VIEW.sun_direction[sun].xyz);
    }
#endif
#ifdef LAMPS
    for (int index = 0; index < VIEW.grid.w; index++) {
        radiance += reflect_lamp(surface, index, setup, object);
    }
#endif
#ifdef LAMP_CELLS
    float slice = log2(surface.position.z) * VIEW.cells.y + VIEW.cells.z;
    ivec3 cell = clamp(ivec3(gl_FragCoord.xy * VIEW.cells.x, slice), ivec3(0), VIEW.grid.xyz - 1);
    int list = (cell.z * VIEW.grid.y + cell.y) * VIEW.grid.x + cell.x;
    int end = int(texelFetch(u_cells, list + 1).r);
    for (int at = int(texelFetch(u_cells, list).r); at < end; at++) {
        radiance += reflect_lamp(surface, int(texelFetch(u_cells, at).r), setup, object);
    }
#endif
    return radiance;
}
