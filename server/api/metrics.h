// Counts of HTTP requests by route, for /metrics. Loop thread only.
#pragma once

#include "server/api/routes.h"

typedef struct ff_traffic ff_traffic;

// For free(). NULL if there is no memory.
ff_traffic *ff_traffic_create(void);
// `route` is NULL for a request that matched none.
void ff_traffic_count(ff_traffic *traffic, const ff_route *route, int status, double seconds);
