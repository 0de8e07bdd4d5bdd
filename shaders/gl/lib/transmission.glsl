// KHR_materials_transmission and _volume: the light that comes through a surface from what was
// drawn behind it, or from the environment where nothing was.
layout(binding = 25) uniform sampler2D u_backdrop;

// `blur` is a radius in pixels. Taps on a ring hide the blocks of the coarse levels.
vec4 backdrop_at(vec2 pixel, float blur) {
    const int TAPS = 8;
    float level = log2(max(blur, 1.0));
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < TAPS; tap++) {
        float turn = 2.4 * float(tap);
        vec2 offset = vec2(cos(turn), sin(turn)) * sqrt((float(tap) + 0.5) / float(TAPS)) * blur;
        sum += textureLod(u_backdrop, (pixel + offset) / VIEW.size.xy, level);
    }
    return sum / float(TAPS);
}

vec3 light_through(Pbr surface, vec3 position) {
    float thickness = u_material.thickness * v_scale;
#ifdef THICKNESS_MAP
    thickness *= THICKNESS_MAP.g;
#endif
    // In glTF an index of 0 stands for one without limit.
    float ior = u_material.ior < 1.0 ? 1e3 : u_material.ior;
    vec3 bent = refract(-surface.to_eye, surface.normal, 1.0 / ior);
    vec3 exit = position + bent * thickness;
    float roughness = surface.roughness * sqrt(clamp(2.0 * ior - 2.0, 0.0, 1.0));
    // Nothing tells how far behind the backdrop is, so the blur is a share of the picture.
    float blur = roughness * roughness * 0.25 / max(VIEW.window.x, VIEW.window.y);
    vec4 behind = backdrop_at(thickness > 0.0 && exit.z > 0.0 ? pixel_of(exit) : gl_FragCoord.xy, blur);
    vec3 far = far_radiance(thickness > 0.0 ? bent : -surface.to_eye, roughness);
    return (behind.rgb + far * max(1.0 - behind.a, 0.0)) * exp(-u_material.absorption * thickness);
}
