// What the occlusion passes have found.
layout(binding = 21) uniform sampler2DArray u_relief;
layout(binding = 22) uniform sampler2DArray u_occlusion;
layout(binding = 23) uniform sampler2DArray u_hidden;

#define relief_at(pixel) texel_at(u_relief, pixel)
#define occlusion_at(pixel) texel_at(u_occlusion, pixel)
#define hidden_at(pixel) texel_at(u_hidden, pixel)

#include "lib/openness.glsl"
