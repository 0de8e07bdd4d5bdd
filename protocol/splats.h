// Gaussian splats (Kerbl et al. 2023): what a mesh of points has beside its positions, which are
// their centres. Point n is vertex n, and neighbours in the list are neighbours in space.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// An opaque splat's alpha falls below 1/255 this many standard deviations from its centre.
#define FF_SPLAT_REACH 3.33

typedef struct {
    float rotation[4]; // x, y, z, w; of unit length
    float size[3];     // the standard deviations along its axes
    float opacity;
} ff_splat;

typedef struct {
    float min[3], max[3];
} ff_splat_box;

enum {
    FF_HARMONICS_A_GROUP = 4,
    FF_MOST_HARMONIC_GROUPS = 4, // degree 3
    FF_HALVES_A_GROUP = 3 * FF_HARMONICS_A_GROUP
};

typedef struct {
    const ff_splat *shapes;
    // Half floats: for each splat and each group, four coefficients of red, of green and of blue.
    // They give sRGB values. The very first of a channel is its mean value, not a coefficient.
    const uint16_t *harmonics;
    uint32_t groups;
    bool antialiased;          // the filter that widens a small splat also makes it fainter
    const ff_splat_box *boxes; // of its ff_splat_tree; from ff_mesh_prepare
} ff_splats;
