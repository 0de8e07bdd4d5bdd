// The keys that sign requests: from the environment, or lent by STS for a web identity.
// Thread-safe.
#pragma once

#include <pthread.h>
#include <time.h>

#include "server/bucket/transfer.h"

typedef struct {
    char id[256], secret[256];
    char session[8192]; // may be empty
} ff_keys;

// Starts as FF_NO_CREDENTIALS.
typedef struct {
    pthread_mutex_t mutex;
    ff_keys keys;
    time_t renewal, end; // of lent keys
} ff_credentials;

#define FF_NO_CREDENTIALS ((ff_credentials){PTHREAD_MUTEX_INITIALIZER})

const char *ff_aws_region(void);
// Lent keys are renewed half-way through their life. FF_ERR_BUSY if that is no longer possible.
bool ff_credentials_get(ff_credentials *credentials, const atomic_bool *interrupted, ff_keys *keys,
                        ff_error *error);
