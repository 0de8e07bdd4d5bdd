// A three-dimensional vector in each lane.
#pragma once

#include "renderer/cpu/lanes/lanes.h"

typedef struct {
    floats at[3];
} vectors;

FF_INLINE vectors sum(vectors a, vectors b) {
    return (vectors){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

FF_INLINE vectors difference(vectors a, vectors b) {
    return (vectors){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

FF_INLINE vectors scaled(vectors v, floats factor) {
    return (vectors){{v.at[0] * factor, v.at[1] * factor, v.at[2] * factor}};
}

// a * first + b * second.
FF_INLINE vectors combined(vectors a, floats first, vectors b, floats second) {
    return sum(scaled(a, first), scaled(b, second));
}

FF_INLINE floats dot(vectors a, vectors b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

FF_INLINE vectors cross(vectors a, vectors b) {
    return (vectors){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                      a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

FF_INLINE floats length(vectors v) {
    return square_root(dot(v, v));
}

// The zero vector stays zero.
FF_INLINE vectors unit(vectors v) {
    return scaled(v, 1 / square_root(most(dot(v, v), all(1e-37F))));
}

FF_INLINE floats apply_row(const float row[4], vectors v, floats term) {
    return multiply_add(
        v.at[0], all(row[0]),
        multiply_add(v.at[1], all(row[1]), multiply_add(v.at[2], all(row[2]), term)));
}

// A point through an affine transform; it rounds alike wherever this is used.
FF_INLINE vectors moved(const float rows[3][4], vectors point) {
    return (vectors){{apply_row(rows[0], point, all(rows[0][3])),
                      apply_row(rows[1], point, all(rows[1][3])),
                      apply_row(rows[2], point, all(rows[2][3]))}};
}

FF_INLINE vectors turned(const float rows[3][4], vectors v) {
    vectors result;
    FF_UNROLL for (int row = 0; row < 3; row++) {
        result.at[row] = v.at[0] * rows[row][0] + v.at[1] * rows[row][1] + v.at[2] * rows[row][2];
    }
    return result;
}
