// Lets threads that want the same slow thing at the same time share one attempt. Thread-safe.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "protocol/base/error.h"
#include "protocol/base/map.h"

// Starts as FF_NO_FLIGHTS.
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t landed;
    ff_map by_key;
} ff_flights;

#define FF_NO_FLIGHTS ((ff_flights){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

// One attempt, with the threads that wait for it.
typedef struct ff_flight ff_flight;

// No work fails with this code for another reason than that its flight is abandoned.
#define FF_FLIGHT_ABANDONED FF_ERR_BAD_REQUEST

typedef bool ff_flight_work(void *context, const ff_flight *flight, ff_error *error);

// Calls `work`, unless a call with this key is under way: then it waits and shares that outcome.
// `abandoned`, which may be NULL, turns true once this caller no longer wants it.
bool ff_flights_share(ff_flights *flights, const char *key, const atomic_bool *abandoned,
                      ff_flight_work *work, void *context, ff_error *error);
// Whether none of the callers that share it still wants it.
bool ff_flight_is_abandoned(const ff_flight *flight);
void ff_flights_free(ff_flights *flights);
