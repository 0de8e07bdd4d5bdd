// `exposure: "auto"`. It measures the light that falls on what a sight shows, and not what that
// reflects, so a white thing stays white and a black one black.
#pragma once

#include "renderer/views/exposure.h"

// Draws a small picture of its own, of the uncropped view. Shots under way are finished.
bool ff_meter_light(ff_workspace *workspace, const ff_exposure *exposure, float *factor,
                    ff_error *error);
