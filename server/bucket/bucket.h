// Objects under one prefix of an S3 bucket. Thread-safe and blocking.
//
// A failed request is tried again with back-off. When that has not helped, calls fail with
// FF_ERR_BUSY, and then at once but for one a second, until the bucket answers again.
#pragma once

#include "protocol/base/buffer.h"

enum { FF_ETAG_SIZE = 128, FF_OBJECT_NOTE_SIZE = 1025 };

// Begins the error of a conditional PUT that got no answer and cannot be read back.
#define FF_UNKNOWN_WRITE "the write may or may not have been applied: "

typedef struct ff_bucket ff_bucket;

bool ff_is_bucket_url(const char *text);
// `url` is s3://BUCKET or s3://BUCKET/PREFIX. The AWS_* variables say the rest. Sends nothing.
bool ff_bucket_open(const char *url, ff_bucket **bucket, ff_error *error);
// Ends running and later calls. Does not block.
void ff_bucket_interrupt(ff_bucket *bucket);
void ff_bucket_close(ff_bucket **bucket);
const char *ff_bucket_url(const ff_bucket *bucket);

typedef struct {
    const char *method;
    const char *key; // below the prefix
    const char *if_match, *if_none_match;
    const char *note; // kept beside the object that is put
    ff_bytes body;
    ff_buffer *content; // is replaced by what is got
    const int *file;    // likewise
} ff_bucket_call;

typedef enum {
    FF_OBJECT_DONE,
    FF_OBJECT_ABSENT,
    FF_OBJECT_UNCHANGED, // since `if_none_match`
    // The condition of a PUT does not hold. That may be the work of this very call, since a try
    // whose reply was lost is repeated: read the object back to know.
    FF_OBJECT_CONFLICT
} ff_object_outcome;

typedef struct {
    ff_object_outcome outcome;
    uint64_t size;
    char etag[FF_ETAG_SIZE];
    char note[FF_OBJECT_NOTE_SIZE];
    // These two are set even if the call fails.
    bool in_doubt; // after a failure or a conflict: one of the tries may have been applied
    bool denied;   // the keys may not do this
} ff_object;

bool ff_bucket_send(ff_bucket *bucket, const ff_bucket_call *call, ff_object *object,
                    ff_error *error);
// Puts the object only if it is still as `before` found it.
bool ff_bucket_swap(ff_bucket *bucket, const char *key, const ff_object *before, ff_bytes body,
                    const char *note, ff_object *after, ff_error *error);

// Returns false if there is no memory.
typedef bool ff_key_visitor(void *context, const char *name, uint64_t size);

// Visits a page of the objects in a folder, in byte order, whose names come after `after`. `cursor`
// is empty for the first page and after the last. Any page may have no objects.
bool ff_bucket_list(ff_bucket *bucket, const char *folder, const char *after, ff_buffer *cursor,
                    ff_key_visitor *visit, void *context, ff_error *error);

// Sleeps for a random time that doubles with each try, from 0.
void ff_back_off(int try);
