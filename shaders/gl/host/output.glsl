// Where shaded colour goes. FUSED tone-maps on the spot, straight into the finished picture.
// Otherwise lit and unlit colour are kept apart until resolve.frag.glsl; see lib/display.glsl.
layout(location = 0) out vec4 o_lit;
#ifdef UNLIT_IMAGE
layout(location = 1) out vec4 o_unlit;
#endif

void write_lit(vec3 radiance, float alpha) {
    radiance = min(max(radiance, 0.0), BRIGHTEST);
#ifdef FUSED
    o_lit = vec4(to_srgb(tone_map(radiance)), 1.0);
#else
    o_lit = vec4(radiance * alpha, alpha);
#endif
#ifdef UNLIT_IMAGE
    // The blend function only uses this alpha to cover.
    o_unlit = vec4(0.0, 0.0, 0.0, in_material(FF_BLENDED) ? alpha : 0.0);
#endif
}

void write_unlit(vec3 color, float alpha) {
#ifdef FUSED
    o_lit = vec4(to_srgb(color), 1.0);
#else
    o_lit = vec4(0.0, 0.0, 0.0, alpha);
#endif
#ifdef UNLIT_IMAGE
    o_unlit = vec4(min(color, BRIGHTEST) * alpha, alpha);
#endif
}
