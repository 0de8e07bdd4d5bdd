// Faces that lie back to back in finished meshes get a single-sided copy of their material, so that
// each shows from its own side. Meshes are split for that, and their nodes follow.
#pragma once

#include "server/importer/formats/builder/builder.h"

// Compares all of the import's meshes, which lie in one frame.
bool ff_separate_sides(ff_import *import);
// Compares the meshes of different nodes that are placed alike.
bool ff_builder_separate_sides(ff_builder *builder);
