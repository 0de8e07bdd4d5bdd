// Assets and scenes, in the data directory or in a bucket, and a cache in that directory. Several
// daemons may share either. Every call is thread-safe, and blocks unless it says otherwise.
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/limits.h"

typedef struct ff_store ff_store;

#define FF_DEFAULT_CACHE_BYTES (16ULL << 30)

// Zero means the default.
typedef struct {
    const char *directory; // made, with its parents, if it is absent
    const char *bucket;    // its s3:// URL; the directory is then only a cache
    uint64_t cache_bytes;
    bool must_exist;         // else an empty place becomes a store
    const ff_limits *limits; // copied
    const char *importer;    // the program's path; default: farframe-importer beside this one
    uint32_t importers;      // that may run at once; default: one a core
    uint32_t import_seconds; // after which an importer is killed; default: 300
    bool disposable;         // skips every fsync, for a directory that will be thrown away
} ff_store_desc;

// Refuses a store of a newer format. Makes the process ignore SIGXFSZ, so that a limit on the
// size of files reads as a full disk.
bool ff_store_open(const ff_store_desc *desc, ff_store **store, ff_error *error);
// Makes running and later imports, and calls to a bucket, fail with FF_ERR_BUSY, for a quick
// shutdown. Does not block.
void ff_store_interrupt(ff_store *store);
// After all other calls have returned, and all uploads and transient assets are released.
void ff_store_close(ff_store **store);

// Opens an empty file with no name in the data directory, to read and write.
bool ff_store_open_scratch(ff_store *store, int *file, ff_error *error);

// A page of a listing, in byte order: at most `limit` items that come after `after` (NULL: all).
typedef struct {
    const char *after;
    size_t limit;
} ff_page;

// Name, meaning. Totals since the store was opened.
#define FF_STORE_COUNTERS(X)                                                                       \
    X(imports, "importer processes started")                                                       \
    X(import_crashes, "importers that crashed or missed their deadline")                           \
    X(scene_writes, "puts, patches and deletes of stored scenes")                                  \
    X(scene_compactions, "scene logs folded into a snapshot")

typedef struct {
#define FF_STORE_COUNTER_FIELD(name, meaning) uint64_t name;
    FF_STORE_COUNTERS(FF_STORE_COUNTER_FIELD)
#undef FF_STORE_COUNTER_FIELD
} ff_store_counters;

// Does not block.
ff_store_counters ff_store_count(ff_store *store);
