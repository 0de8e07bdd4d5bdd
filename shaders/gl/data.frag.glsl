// What is at each pixel's centre, without light. With no image defined it only writes depth.
#include "gl/host/material.glsl"
#include "gl/host/ids.glsl"
#include "gl/host/peel.glsl"

#if defined(NORMAL_IMAGE) || defined(RELIEF_IMAGE)
layout(location = 0) out vec4 o_normal;
#endif
#ifdef ALBEDO_IMAGE
layout(location = 1) out vec4 o_albedo;
#endif

#if defined(PEEL) || defined(FAINT_TOO)
#define LEAST_ALPHA 0.0
#else
#define LEAST_ALPHA VIEW.solid_alpha
#endif

void main() {
    Point point = read_point();
    if (in_material(FF_CUT_OUT | FF_BLENDED) && !is_present(point.plain, LEAST_ALPHA)) {
        discard;
    }
#if defined(RELIEF_IMAGE)
    o_normal = vec4(point.normal, point.position.z);
#elif defined(NORMAL_IMAGE)
    o_normal = vec4(normal_in_world(gl_FragCoord.xy, point.normal), 0.0);
#endif
#ifdef ALBEDO_IMAGE
    o_albedo = vec4(albedo_of(point.plain), 0.0);
#endif
    write_ids();
    peel();
}
