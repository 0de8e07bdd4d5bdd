// What the occlusion passes have found.
layout(binding = 21) uniform sampler2D u_relief;
layout(binding = 22) uniform sampler2D u_occlusion;
layout(binding = 23) uniform sampler2D u_hidden;

#define relief_at(pixel) texelFetch(u_relief, ivec2(pixel), 0)
#define occlusion_at(pixel) texelFetch(u_occlusion, ivec2(pixel), 0)
#define hidden_at(pixel) texelFetch(u_hidden, ivec2(pixel), 0)

#include "lib/openness.glsl"
