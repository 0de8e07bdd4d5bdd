// Answers a picture's URL from the cache, and draws equal ones that are in flight once. Loop thread
// only.
#pragma once

#include "server/api/call.h"

// For a call that has a plan and a tag. `asset` is the id that the URL names, or NULL. Finishes the
// call.
void ff_call_render_once(ff_call *call, const char *asset);
