// The 2D spaces: where each lies on the target, and the order in which their nodes are painted.
#pragma once

#include "renderer/views/take.h"

// Paints the scene's 2D nodes over the frame's `color`. False if there is no memory.
bool ff_paint_overlay(ff_take *take);
