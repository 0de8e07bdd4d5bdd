// The picture is cut into bands of columns and bands of rows. Each band has a bit for each splat of
// a slice of the order, which is set if the splat's box reaches it.
#include "gl/host/flat_splats.glsl"

layout(std430, binding = 6) buffer Bands { uint u_bands[]; }; // those of columns first
layout(binding = 0) uniform usampler2D u_order;
layout(binding = 1) uniform usampler2DArray u_splats;
layout(location = 0) uniform uvec4 u_slice; // its start, its words a band, the bands of columns, a band's pixels
