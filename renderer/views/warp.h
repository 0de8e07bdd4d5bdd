// Draws through a curved lens: flat pictures of the faces that its chart names, gathered into one.
#pragma once

#include "renderer/views/exposure.h"

// As ff_expose, but all is done when it returns. For a background image, the framebuffer has colour
// if it has HDR.
bool ff_warp(ff_workspace *workspace, const ff_exposure *exposure, ff_error *error);
