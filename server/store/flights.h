// Lets threads that want the same slow thing at the same time share one attempt. Thread-safe.
#pragma once

#include <pthread.h>

#include "protocol/base/error.h"
#include "protocol/base/map.h"

// Starts as FF_NO_FLIGHTS.
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t landed;
    ff_map by_key;
} ff_flights;

#define FF_NO_FLIGHTS ((ff_flights){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

// Calls `work`, unless a call with this key is under way: then it waits and shares that outcome.
bool ff_flights_share(ff_flights *flights, const char *key,
                      bool (*work)(void *context, ff_error *error), void *context, ff_error *error);
void ff_flights_free(ff_flights *flights);
