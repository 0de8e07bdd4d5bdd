// Which passes a shot takes, and with which programs.
#pragma once

#include "renderer/prepare/setup.h"

// Shots that agree in it may be drawn as layers of one image, so it has no padding.
typedef struct {
    uint32_t width, height;
    uint32_t features;
    uint32_t wanted;  // FF_BIT of each ff_layer
    uint32_t samples; // of the colour; 0 if none is wanted
    ff_antialias antialias;
    ff_background_kind background;
    float background_color[4];
    uint32_t fused;    // see ff_gl_color
    uint32_t deferred; // core PBR goes through the G-buffer
    uint32_t shared;   // the colour's passes also write the depth and the ids
    uint32_t unlit;    // there is an image for unlit colour
    uint32_t batched;  // it is drawn into a layer, alone or not
} ff_gl_route;

// `layered`: the device can choose a layer in the vertex shader.
ff_gl_route ff_gl_route_of(const ff_shot *shot, const ff_shot_setup *setup,
                           const ff_batches *batches, bool layered);

static inline bool ff_gl_route_wants(const ff_gl_route *route, ff_layer layer) {
    return (route->wanted & FF_BIT(layer)) != 0;
}
