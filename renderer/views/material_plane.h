// The `material` output and its legend. The scene's named materials are numbered first, in name
// order. Then come each node's, in name order: its model's own, and those written into the node.
#pragma once

#include "renderer/views/take.h"

// Reads the framebuffer's items, so it comes before the other labels use them up.
bool ff_write_material_plane(ff_take *take, ff_error *error);
