// Releases references that may be the last to something large, which would stall the loop.
#pragma once

#include <uv.h>

#include "protocol/document/request.h"

// Both accept NULL, and clear the pointer.
void ff_dispose_scene(uv_loop_t *loop, ff_scene **scene);
void ff_dispose_request(uv_loop_t *loop, ff_request **request);
