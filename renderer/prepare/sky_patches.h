// An environment as a few directional lights, for finding how much of it a point sees.
#pragma once

#include "renderer/scene/stage.h"

enum { FF_MOST_SKY_PATCHES = 128 };

typedef struct {
    ff_vec3 to_light; // in the environment's frame
    ff_vec3 light;    // radiance times solid angle, before the environment's intensity
    double solid_angle;
    double radius; // in radians, of a disc that spreads as its light does
    double share;  // of all light
} ff_sky_patch;

// Cuts the sphere into patches that are small where it is bright, and puts those with the most
// light first. False if there is no memory.
bool ff_cut_sky(const ff_stage_environment *environment, ff_sky_patch *patches, size_t count);
