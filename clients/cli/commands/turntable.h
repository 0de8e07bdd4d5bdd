// The views of a video that the command line asks for.
#pragma once

#include "clients/cli/local/trees.h"
#include "protocol/options/options.h"

extern const ff_flag ff_video_flags[];

// Where the request's colour is a video, applies those flags, and makes a turntable of a request
// that lists no views. NULL on failure.
const cJSON *ff_apply_video_flags(const ff_arguments *arguments, ff_trees *trees,
                                  const cJSON *request, ff_error *error);
