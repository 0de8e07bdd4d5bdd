#include "server/store/flights.h"

// Lives on the stack of its own thread.
typedef struct caller {
    const atomic_bool *abandoned;
    struct caller *next;
} caller;

// Lives on the stack of the thread that does the work, which stays until all have left.
struct ff_flight {
    ff_flights *flights;
    bool landed, succeeded;
    const ff_error *error;
    caller *callers; // until it has landed
    size_t passengers;
};

static bool has_left(const caller *who) {
    return who->abandoned && *who->abandoned;
}

bool ff_flight_is_abandoned(const ff_flight *flight) {
    pthread_mutex_lock(&flight->flights->mutex);
    const caller *who = flight->callers;
    while (who && has_left(who)) {
        who = who->next;
    }
    pthread_mutex_unlock(&flight->flights->mutex);
    return !who;
}

static bool ride(ff_flight *shared, caller *self, ff_error *error) {
    ff_flights *flights = shared->flights;
    self->next = shared->callers;
    shared->callers = self;
    shared->passengers++;
    while (!shared->landed) {
        pthread_cond_wait(&flights->landed, &flights->mutex);
    }
    if (!shared->succeeded) {
        *error = *shared->error;
    }
    shared->callers = NULL;
    shared->passengers--;
    pthread_cond_broadcast(&flights->landed);
    return shared->succeeded;
}

static bool fly(ff_flights *flights, const char *key, caller *self, ff_flight_work *work,
                void *context, ff_error *error) {
    ff_flight own = {flights, .error = error, .callers = self};
    if (!ff_map_put(&flights->by_key, FF_KEY(key), &own)) {
        return ff_fail_memory(error);
    }
    pthread_mutex_unlock(&flights->mutex);
    bool succeeded = work(context, &own, error);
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

// A caller that joins a flight just as it is given up begins another.
bool ff_flights_share(ff_flights *flights, const char *key, const atomic_bool *abandoned,
                      ff_flight_work *work, void *context, ff_error *error) {
    pthread_mutex_lock(&flights->mutex);
    bool succeeded = false;
    for (bool again = true; again;) {
        caller self = {abandoned};
        ff_flight *shared = ff_map_get(&flights->by_key, FF_KEY(key));
        succeeded =
            shared ? ride(shared, &self, error) : fly(flights, key, &self, work, context, error);
        again = shared && !succeeded && error->code == FF_FLIGHT_ABANDONED && !has_left(&self);
    }
    pthread_mutex_unlock(&flights->mutex);
    return succeeded;
}

void ff_flights_free(ff_flights *flights) {
    ff_map_free(&flights->by_key);
    pthread_cond_destroy(&flights->landed);
    pthread_mutex_destroy(&flights->mutex);
}
