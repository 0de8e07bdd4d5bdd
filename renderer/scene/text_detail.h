// Chooses how fine the textures of a layout's texts are.
#pragma once

#include "renderer/scene/layout.h"

// The least density of each of its texts.
double ff_layout_text_density(const ff_layout *layout);
// The density that text needs, given the transform from its ems to pixels.
double ff_text_density_of(const ff_affine *to_pixels);

// For the 3D ones, after ff_layout_face.
bool ff_layout_detail_texts(const ff_layout *layout, const ff_viewer *viewer, ff_error *error);
