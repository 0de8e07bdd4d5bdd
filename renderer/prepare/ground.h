// `ground_shadow`: where the invisible floor is, and the two depth maps from which its soft shadow
// is worked out.
#pragma once

#include "renderer/prepare/prepared.h"

enum { FF_CONTACT_SIDE = 256, FF_CONTACT_BLUR_PASSES = 2 };
#define FF_CONTACT_LEAST_OPACITY 0.0F // even clear glass should stand on the ground

typedef struct {
    ff_frustum below;     // looks up; its z is a height
    ff_frustum above;     // looks down; its z is minus that, and its rows run the other way
    double lift;          // of that height's zero over the ground, in metres
    ff_affine to_contact; // from the world to a place in the contact map, and the height over it
    float solidity;       // the maps take all for opaque; this is the share of light that it stops
} ff_ground_fit;

// `height` is along the up axis.
ff_ground_fit ff_fit_ground(const ff_prepared *prepared, double height);
// Around all that shadows can fall on, the ground included.
ff_box ff_receivers_with_ground(const ff_stage *stage, double height);
