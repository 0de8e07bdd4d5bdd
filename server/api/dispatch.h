// From a request's head to its handler: source, route, capacity, token, query. Loop thread only.
#pragma once

#include "server/api/call.h"

// Calls the handler, or finishes the call with the first check that fails.
void ff_dispatch(ff_call *call);
