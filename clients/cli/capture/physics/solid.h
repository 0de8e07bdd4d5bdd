// A model as a rigid body: a few convex hulls that together hold all its triangles.
#pragma once

#include "clients/cli/capture/physics/hull.h"

// Starts as {0}.
typedef struct {
    ff_rigid_shape *shape;
    ff_vec3 centre; // of mass, in the model
    ff_hull whole;  // its corners are about that centre
    double radius;
    double margin; // the most by which its hulls stand off its surface where that is convex
} ff_solid;

// Three corners a triangle. Free the solid even on failure.
bool ff_solid_build(ff_solid *solid, ff_point_list corners, ff_error *error);
void ff_solid_free(ff_solid *solid);
