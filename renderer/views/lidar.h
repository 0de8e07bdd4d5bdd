// A lidar's exposure: each pixel's own ray is cast into the stage.
#pragma once

#include "renderer/views/exposure.h"

bool ff_scan(ff_workspace *workspace, const ff_exposure *exposure, ff_error *error);
