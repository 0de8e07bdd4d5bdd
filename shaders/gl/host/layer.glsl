// LAYER is the shot that is being drawn, and its layer in every image of the target's size. LAYERS
// is the most shots at once, if that is more than one. Only a fragment shader gets it by itself.
#ifndef LAYER
#ifdef LAYERS
flat in int v_layer;
#define LAYER v_layer
#else
#define LAYER 0
#endif
#endif

#ifndef texel_at
#define texel_at(image, pixel) texelFetch(image, ivec3(ivec2(pixel), LAYER), 0)
#endif
