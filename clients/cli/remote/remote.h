// The daemon that a command talks to: the one at --server, or else a private one. Main thread only.
// A server's problem comes back as an ff_error with its code, detail and pointer. A server that
// cannot be reached is FF_ERR_BUSY.
#pragma once

#include "clients/cli/remote/private_daemon.h"
#include "protocol/options/options.h"

extern const ff_flag ff_server_flags[];
// For the private daemon.
extern const ff_flag ff_device_flags[];

typedef struct ff_remote ff_remote;

// `workers` is how many the job can use, or 0 for all. A private daemon goes on starting in the
// background until the first call needs it.
ff_remote *ff_remote_open(const ff_arguments *arguments, uint32_t workers, ff_error *error);
// The same with more to say about a private daemon. Its `flags` replace the command's.
ff_remote *ff_remote_open_with(const ff_arguments *arguments, uint32_t workers,
                               ff_private_daemon_desc daemon, ff_error *error);
void ff_remote_close(ff_remote **remote);

// Opens a remote, does the work and closes it.
typedef bool ff_remote_work(ff_remote *remote, const ff_arguments *arguments, ff_error *error);
bool ff_with_remote(const ff_arguments *arguments, uint32_t workers, ff_remote_work *work,
                    ff_error *error);

bool ff_remote_is_private(const ff_remote *remote);
// With no slash at its end, or unix:PATH. It waits for a private daemon.
const char *ff_remote_url(ff_remote *remote, ff_error *error);
// NULL if there is none.
const char *ff_remote_token(const ff_remote *remote);
// The folder whose files a model may take along, beside its own; NULL if there is none. Nothing
// leaves the machine for a private daemon, so that may have any.
const char *ff_remote_root(const ff_remote *remote);
// Returns true on an interrupt, or false when the private daemon ends.
bool ff_remote_serve(ff_remote *remote, ff_error *error);

// Gets a successful reply's body piece by piece. Returning false ends the call with its error.
typedef bool ff_receiver(void *context, ff_bytes piece, ff_error *error);

typedef struct {
    const char *method;
    const char *path; // with its query, escaped
    ff_bytes body;
    const char *content_type; // JSON if NULL
    const char *header;       // one more, such as "Accept: …"
    ff_receiver *receive;     // if NULL, the body goes into the answer
    void *context;
} ff_call;

enum { FF_ETAG_SIZE = 128 };

// Free `body`, whatever the outcome.
typedef struct {
    ff_buffer body;
    char etag[FF_ETAG_SIZE]; // as the header has it; may be empty
    double retry_after;      // seconds; 0 if the server named none
    bool may_retry;          // the failure could pass, and no write would be made twice
} ff_answer;

// One attempt. Any status but 2xx is a failure.
bool ff_remote_attempt(ff_remote *remote, const ff_call *call, ff_answer *answer, ff_error *error);
// After the `failures`-th failure in a row: waits and returns true if it is worth another attempt.
bool ff_remote_back_off(ff_remote *remote, const ff_answer *answer, uint32_t failures,
                        ff_error *error);
// With retries; for calls with no receiver.
bool ff_remote_call(ff_remote *remote, const ff_call *call, ff_answer *answer, ff_error *error);
// The same, for a reply that is a JSON object, which the caller deletes.
cJSON *ff_remote_call_json(ff_remote *remote, const ff_call *call, ff_error *error);

// Reads a problem document. `problem` may be NULL or anything else, as from a proxy.
void ff_read_problem(const cJSON *problem, long status, ff_error *error);
