// A frustum with the depth convention of a depth buffer from 0 to 1.
//
// A perspective depth buffer holds near / Z: reversed, so that floats keep their relative
// precision at any distance. An orthographic one holds (Z - near) / (far - near), for the same
// reason not reversed.
#pragma once

#include "renderer/scene/stage.h"

typedef struct {
    ff_frustum frustum; // `far` is finite if it is orthographic
    ff_affine to_camera;
    float nothing; // the depth of a pixel where nothing is drawn
} ff_projection;

// `bounds` is around all that will be drawn.
ff_projection ff_projection_of(const ff_frustum *frustum, const ff_box *bounds);

ff_affine ff_rigid_inverse(const ff_affine *rigid);
bool ff_frustum_equals(const ff_frustum *a, const ff_frustum *b);
