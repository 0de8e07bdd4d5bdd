#pragma once

#include "protocol/base/maths.h"

// From CIE XYZ to linear sRGB.
static inline ff_vec3 ff_xyz_to_rgb(ff_vec3 color) {
    static const ff_affine matrix = {
        {{3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.204, 1.057}}};
    return ff_affine_direction(&matrix, color);
}
