// What lies behind the picture, premultiplied.
layout(binding = 2) uniform sampler2D u_background;

vec4 background() {
#ifdef BACKGROUND_IMAGE
    vec4 texel = texture(u_background, place_in_picture(gl_FragCoord.xy));
    return vec4(texel.rgb * texel.a, texel.a);
#else
    return VIEW.background;
#endif
}
