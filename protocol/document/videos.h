// Gathers a request's views into videos. Views of one name make one file; in a stream each view is
// a video of its own.
#pragma once

#include "protocol/document/deliveries.h"

// For a view that has its delivery and its name. Does nothing unless its colour is video. On
// failure `*in_outputs` says whether the pointer is from the outputs or from the camera.
bool ff_add_to_video(ff_deliveries *all, size_t index, const ff_camera *camera, bool *in_outputs);
