#include "server/store/flights.h"

// Lives on the stack of the thread that does the work, which stays until all have left.
typedef struct {
    bool landed, succeeded;
    const ff_error *error;
    size_t passengers;
} flight;

static bool ride(ff_flights *flights, flight *shared, ff_error *error) {
    shared->passengers++;
    while (!shared->landed) {
        pthread_cond_wait(&flights->landed, &flights->mutex);
    }
    if (!shared->succeeded) {
        *error = *shared->error;
    }
    shared->passengers--;
    pthread_cond_broadcast(&flights->landed);
    return shared->succeeded;
}

static bool fly(ff_flights *flights, const char *key, bool (*work)(void *, ff_error *),
                void *context, ff_error *error) {
    flight own = {.error = error};
    if (!ff_map_put(&flights->by_key, FF_KEY(key), &own)) {
        return ff_fail_memory(error);
    }
    pthread_mutex_unlock(&flights->mutex);
    bool succeeded = work(context, error);
    pthread_mutex_lock(&flights->mutex);
    ff_map_remove(&flights->by_key, FF_KEY(key));
    own.succeeded = succeeded;
    own.landed = true;
    pthread_cond_broadcast(&flights->landed);
    while (own.passengers > 0) {
        pthread_cond_wait(&flights->landed, &flights->mutex);
    }
    return succeeded;
}

bool ff_flights_share(ff_flights *flights, const char *key,
                      bool (*work)(void *context, ff_error *error), void *context,
                      ff_error *error) {
    pthread_mutex_lock(&flights->mutex);
    flight *shared = ff_map_get(&flights->by_key, FF_KEY(key));
    bool succeeded =
        shared ? ride(flights, shared, error) : fly(flights, key, work, context, error);
    pthread_mutex_unlock(&flights->mutex);
    return succeeded;
}

void ff_flights_free(ff_flights *flights) {
    ff_map_free(&flights->by_key);
    pthread_cond_destroy(&flights->landed);
    pthread_mutex_destroy(&flights->mutex);
}
