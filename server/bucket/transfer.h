// One HTTP exchange with S3 or STS, through libcurl. Any thread.
#pragma once

#include <curl/curl.h>
#include <stdatomic.h>

#include "protocol/base/buffer.h"

typedef struct {
    const char *method, *url;
    ff_bytes body;
    const atomic_bool *interrupted;
    // Where the body of a 2xx goes: it is appended to `content` or else to `file`, or dropped.
    ff_buffer *content;
    const int *file;
    bool impatient; // gives up if the reply does not begin soon

    long status;                    // 0 if no whole reply came
    int sends;                      // grows each time that it may have reached the server
    char cause[FF_DETAIL_SIZE / 2]; // what went wrong, unless the status is 2xx
    char code[64];                  // of an error reply, such as NoSuchKey
} ff_transfer;

// Uses the options that `curl` has besides. False only for a fault of this machine.
bool ff_transfer_run(CURL *curl, ff_transfer *transfer, ff_error *error);

// Appends the text with all but letters, digits and -._~ percent-encoded, and slashes if `in_path`.
void ff_append_encoded(ff_buffer *url, const char *text, bool in_path);
// The first of two environment variables that is set and not empty, or NULL. `other` may be NULL.
const char *ff_aws_variable(const char *name, const char *other);
