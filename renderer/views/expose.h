// Draws a stage through a sight, whatever its lens, into the sight's viewport of a framebuffer.
#pragma once

#include "renderer/views/exposure.h"

// The framebuffer and the stats are filled by the next ff_tiler_finish at the latest.
bool ff_expose(ff_workspace *workspace, const ff_exposure *exposure, ff_error *error);
