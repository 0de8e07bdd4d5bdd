// A renderer on the first EGL device that opens, in a debug context.
#pragma once

#include "protocol/document/request.h"
#include "renderer/renderer.h"
#include "tests/unit/json_text.h"

// Under another name llvmpipe is taken for a GPU, and so draws many shots at once.
ff_renderer *open_renderer(void);
ff_world *world_of(ff_renderer *renderer, const ff_request *request);
