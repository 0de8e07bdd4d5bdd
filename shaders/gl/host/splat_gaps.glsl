// The gap between two depth images, in which splats with front <= z < back lie.
layout(binding = 3) uniform sampler2DArray u_back;
layout(binding = 4) uniform sampler2DArray u_front;
layout(location = 1) uniform float u_nothing;

const float ENDLESS = 3e38;

// A layer's image holds the nearest depth where it has no surface.
float z_in(sampler2DArray depths, ivec2 pixel) {
    float stored = texel_at(depths, pixel).r;
    float nearest = in_view(FF_ORTHOGRAPHIC) ? 0.0 : 1.0;
    return stored == nearest ? 0.0 : stored == u_nothing ? ENDLESS : distance_from_depth(stored);
}

vec2 gap_at(ivec2 pixel) {
#ifdef FRONT_IMAGE
    return vec2(z_in(u_front, pixel), z_in(u_back, pixel));
#else
    return vec2(0.0, z_in(u_back, pixel));
#endif
}

// Then the picture of all splats serves.
bool holds_all(vec2 gap) {
    return gap == vec2(0.0, ENDLESS);
}
