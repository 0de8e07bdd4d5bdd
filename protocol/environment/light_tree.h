// A panorama as a tree of ever smaller patches of light, for blurring it.
//
// A blurred texel is a sum over a cut through the tree: patches that cover the sphere once, small
// where they matter and large elsewhere. Random samples would miss a sun or count it twice; a cut
// holds all the light exactly once, so it has no fireflies and loses no energy.
#pragma once

#include "protocol/environment/panorama.h"

typedef struct ff_light_tree ff_light_tree;

// NULL if there is no memory. Any number of threads may then read the tree.
ff_light_tree *ff_light_tree_create(const ff_panorama *panorama);
void ff_light_tree_destroy(ff_light_tree **tree);

// The GGX lobe about each direction, seen head-on and weighted by the cosine. An alpha of 1 makes
// it Lambert's, and the result irradiance over π.
typedef struct {
    float alpha;
    uint32_t samples; // the most patches in the cut; the least is FF_LEAST_SAMPLES
} ff_lobe;

enum { FF_LEAST_SAMPLES = 16 };

// Blurs about `count` unit directions, which share one cut and so should be close together.
// False if there is no memory.
bool ff_light_tree_blur(const ff_light_tree *tree, ff_lobe lobe, const ff_vec3 *directions,
                        size_t count, float (*rgb)[3]);
