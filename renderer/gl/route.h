// Which passes a shot takes, and with which programs.
#pragma once

#include "renderer/prepare/setup.h"

// What tells whether anything shows in a shot.
typedef enum { FF_WITNESS_CULLING, FF_WITNESS_DEPTH, FF_WITNESS_DEPTH_AND_COLOR } ff_gl_witness;

// Shots that agree in its bytes may be drawn as layers of one image, so it has no padding.
typedef struct {
    uint32_t width, height;
    uint32_t features;
    uint32_t wanted;  // FF_BIT of each ff_layer
    uint32_t samples; // of the colour; 0 if none is wanted
    ff_antialias antialias;
    ff_background_kind background;
    float background_color[4]; // if it is fused
    uint32_t blur_passes;      // of the bloom
    float wire_width;          // see ff_wire_width
    uint32_t plain_wires;      // they have `wire_color` and are not shaded
    float wire_color[4];
    uint32_t fused;    // see ff_gl_color
    uint32_t deferred; // core PBR goes through the G-buffer
    uint32_t shared;   // the colour's passes also write the depth and the ids
    uint32_t unlit;    // there is an image for unlit colour
    uint32_t splats;   // some may show
    ff_gl_witness witness;
} ff_gl_route;

ff_gl_route ff_gl_route_of(const ff_shot *shot, const ff_shot_setup *setup,
                           const ff_batches *batches);

// How many shots of this route may be drawn at once, as far as the route decides.
uint32_t ff_gl_route_most_shots(const ff_gl_route *route);

static inline bool ff_gl_route_wants(const ff_gl_route *route, ff_layer layer) {
    return (route->wanted & FF_BIT(layer)) != 0;
}
