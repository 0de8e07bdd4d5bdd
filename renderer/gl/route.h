// Which passes a shot takes, and with which programs.
#pragma once

#include "renderer/backend.h"
#include "renderer/gl/passes/lights.h"
#include "renderer/prepare/plan.h"

// Shots that agree in it may be drawn as layers of one image, so it has no padding.
typedef struct {
    uint32_t width, height;
    uint32_t orthographic;
    uint32_t wanted;  // FF_BIT of each ff_layer
    uint32_t samples; // of the colour; 0 if none is wanted
    ff_tone_map tone_map;
    ff_antialias antialias;
    ff_background_kind background;
    float background_color[4];
    uint32_t fused;    // see ff_gl_color
    uint32_t deferred; // some solid surfaces go through the G-buffer
    uint32_t forward;  // some do not
    uint32_t shared;   // the colour's passes also write the depth and the ids
    uint32_t unlit;    // there is an image for unlit colour
    uint32_t batched;  // it is drawn into a layer, alone or not
    uint32_t sky_occlusion;
    uint32_t lobe_rays; // see ff_gl_lighting
    uint32_t ground;
    ff_light_summary lights;
} ff_gl_route;

// `layered`: the device can choose a layer in the vertex shader.
ff_gl_route ff_gl_route_of(const ff_shot *shot, const ff_plan *plan, bool layered);

static inline bool ff_gl_route_wants(const ff_gl_route *route, ff_layer layer) {
    return (route->wanted & FF_BIT(layer)) != 0;
}
