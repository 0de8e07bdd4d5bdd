// How much of the environment's light finds its way into the space that a sight looks at. The maps
// of the sky know only what each surface faces, and cannot tell a closed room from a deep porch.
#pragma once

#include "renderer/views/exposure.h"

// Sets the `enclosure` and the `room_light` of the stage's environment, and turns that off if no
// light gets in. Rays are cast only where the stage has something on most sides of the camera.
bool ff_find_enclosure(ff_workspace *workspace, const ff_sight *sight, ff_stage *stage,
                       ff_error *error);
