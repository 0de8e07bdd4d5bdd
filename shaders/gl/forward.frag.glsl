// Shades a surface as it is drawn, with the same functions as lighting.frag.glsl.
#include "lib/material.glsl"
#include "lib/environment.glsl"
#include "lib/occlusion.glsl"
#ifdef PHONG
#include "lib/phong.glsl"
#define Surface Phong
#else
#include "lib/pbr.glsl"
#include "lib/layers.glsl"
#include "lib/read_layers.glsl"
#include "lib/transmission.glsl"
#define Surface Layered
#endif
#include "lib/lights.glsl"
#include "lib/output.glsl"
#include "lib/ids.glsl"
#include "lib/peel.glsl"

// The normal times the radius of the round surface that the triangle stands for.
vec3 smooth_bulge(vec3 position, vec3 normal) {
    const float MOST_PIXELS = 1000.0;
    float pixel_size = length(dFdx(position)) + length(dFdy(position));
    return normal * pixel_size / max(length(dFdx(normal)) + length(dFdy(normal)), 1.0 / MOST_PIXELS);
}

vec3 shade(vec3 color) {
    vec3 position = fragment_position();
    vec3 geometric = smooth_normal(position);
    vec3 own = emission();
#ifdef PHONG
    Phong surface = phong_surface(position, shading_normal(position, geometric), color);
#else
    Layered surface = read_layers(position, geometric, color);
#ifdef TRANSMISSION
    own += surface.base.diffuse * transmission() * through_sheen(surface) * light_through(surface.base, position);
    surface.base.diffuse *= 1.0 - transmission();
#endif
    own *= through_coat(surface);
#endif
    Site site = Site(position, face_normal(position), smooth_bulge(position, geometric), v_setup, v_object, true);
    return own + reflect_far_light(surface, openness_at(position, geometric)) * unbaked(baked_occlusion()) +
           reflect_lights(surface, site);
}

void main() {
    vec4 color = base_color();
#ifdef UNLIT
    write_unlit(color.rgb, color.a);
#else
    write_lit(shade(color.rgb), color.a);
#endif
    write_ids();
    peel();
}
