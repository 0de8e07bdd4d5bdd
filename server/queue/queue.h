// Turns render requests into encoded replies on a pool of worker processes.
// Everything here is for the loop's thread. No callback runs from inside a call to this header.
#pragma once

#include "protocol/document/request.h"
#include "server/queue/lent_memory.h"
#include "server/queue/videos.h"
#include "server/reply/piece.h"
#include "server/store/store.h"

typedef struct ff_queue ff_queue;
typedef struct ff_account ff_account;
typedef struct ff_job ff_job;

// Name, default, meaning. Each is a daemon flag, like those of FF_LIMITS.
#define FF_QUEUE_LIMITS(X)                                                                         \
    X(queued_requests, 1024, "render requests that are waiting or running")                        \
    X(queued_views, 1000000, "views that are waiting or running")                                  \
    X(queued_bytes, 2ULL << 30, "bytes that waiting and running requests hold")                    \
    X(connection_credit, 64ULL << 20, "bytes of frames that one connection has not yet read")      \
    X(total_credit, 1ULL << 30, "bytes of frames that all connections have not yet read")          \
    X(view_memory, 0, "bytes that all views in flight take (default: 3/4 of the memory)")          \
    X(worker_memory, 4ULL << 30, "bytes of assets and scenes that a worker keeps")                 \
    X(video_encoders, 16, "videos that streams and requests encode at once")                       \
    X(video_bytes, 2ULL << 30, "bytes in an MP4 or a WebM file")                                   \
    X(view_seconds, 300, "seconds for a view; a request's timeout may only be shorter")

typedef struct {
#define FF_QUEUE_LIMIT_FIELD(name, fallback, meaning) uint64_t name;
    FF_QUEUE_LIMITS(FF_QUEUE_LIMIT_FIELD)
#undef FF_QUEUE_LIMIT_FIELD
} ff_queue_limits;

#define FF_QUEUE_LIMIT_DEFAULT(name, fallback, meaning) .name = (fallback),
#define FF_DEFAULT_QUEUE_LIMITS ((ff_queue_limits){FF_QUEUE_LIMITS(FF_QUEUE_LIMIT_DEFAULT)})

// What stands for a view_memory of 0: a share of the machine's or the container's memory.
uint64_t ff_default_view_memory(void);

enum { FF_MAX_WORKERS = 256 };

typedef struct {
    uv_loop_t *loop;
    ff_store *store; // outlives the queue, as `devices` does
    ff_queue_limits limits;
    ff_names devices; // an index, cuda:N, a UUID or "software"; none: every GPU, else software
    bool require_gpu;
    bool software_video; // no GPU encodes it
    uint32_t workers;    // in all; 0: one a GPU, or one a core on software
    bool no_spare_workers;
    // Once: `error` is NULL when the workers can render. After a failure, close the queue.
    // Jobs that are submitted earlier wait.
    void (*on_started)(void *context, const ff_error *error);
    void *context;
} ff_queue_desc;

bool ff_queue_create(const ff_queue_desc *desc, ff_queue **queue, ff_error *error);
// Ends the remaining jobs with FF_ERR_BUSY and stops the workers. The queue frees itself once its
// handles have closed and its pieces and accounts are released; then it holds the loop no more.
void ff_queue_close(ff_queue **queue);

// A connection's byte credit, shared by its jobs. NULL if there is no memory.
ff_account *ff_account_create(ff_queue *queue);
// Jobs and pieces that use the account keep it for as long as they need it.
void ff_account_release(ff_account **account);

typedef struct {
    ff_request *request; // the job takes this reference over, even if it is refused
    ff_account *account;
    ff_reply_form form;
    ff_lent_memory memory;   // checked; for frames. The descriptor stays the caller's
    ff_videos *videos;       // a stream's, reserved for this request; else the job reserves its own
    bool interactive;        // a stream's state: it goes ahead of other work
    ff_maybe_uint32 samples; // in place of a traced request's; with 0 it is rasterised quickly
    double delay;            // seconds before it may start
    // JSON members for each frame's header, such as "stream":1,"seq":7 with no braces; may be NULL.
    const char *members;
    const char *revision; // of the stored scene, as plain text; NULL for an inline one
    // Gets the pieces in order. Each is the caller's, and holds credit, until ff_piece_release.
    void (*on_piece)(void *context, ff_piece *piece);
    // The last callback; the job is gone when it returns. `error` is NULL after the last piece.
    // Otherwise `view` is the one that failed, and all views before it have been delivered.
    void (*on_end)(void *context, const ff_error *error, uint32_t view);
    void *context;
} ff_job_desc;

// Copies `desc` and its strings. Fails with FF_ERR_BUSY when the queue is full.
bool ff_queue_submit(ff_queue *queue, const ff_job_desc *desc, ff_job **job, ff_error *error);
// Clears *job, which may be NULL; no callback follows. Allowed in on_piece, but not in on_end.
void ff_job_cancel(ff_job **job);
// Call it when the write has ended, well or not; also after a cancel. It returns the credit.
void ff_piece_release(ff_piece *piece);

// Call it once an asset has been deleted: the workers free it, unless a running job may need it.
void ff_queue_unload_asset(ff_queue *queue, const char *id);

typedef struct {
    int pid;
    bool is_cpu; // its back end; else gl
    bool ready;  // false while it starts; the rest is set once it is true
    bool software;
    uint32_t device; // of gl
    char renderer[128];
    uint64_t views;          // drawn by this process
    uint64_t gl_objects;     // as of its last slice or unloading
    uint64_t resident_bytes; // of meshes and textures on the device
    uint64_t memory_bytes;   // the process's resident set
    double cpu_seconds;      // that all its threads have used
} ff_worker_status;

static inline const char *ff_worker_backend(const ff_worker_status *worker) {
    return worker->is_cpu ? "cpu" : "gl";
}

// Name, meaning. Views spend their time in these, in this order.
#define FF_STAGES(X)                                                                               \
    X(wait, "from a request's arrival until its first view is sent to a worker")                   \
    X(render, "in a worker")                                                                       \
    X(encode, "in the encoders")                                                                   \
    X(send, "from being encoded until the last byte is written")

typedef struct {
    uint64_t count;
    double seconds;
} ff_stage_total;

typedef struct {
    uint64_t queued_requests, queued_views, queued_bytes; // waiting or running now
    uint64_t bytes_in_flight;                             // credit in use
    uint64_t view_memory;                                 // what the limit of that name bounds
    uint64_t shared_bytes;   // mapped for frames, in use or kept for reuse
    uint64_t video_encoders; // reserved
    bool has_video_hardware; // it has passed its test
    // Totals since the start.
    uint64_t views_delivered, views_retried;
    uint64_t requests_failed, requests_refused, requests_cancelled;
    uint64_t worker_restarts, deadline_kills, packs_built;
#define FF_STAGE_FIELD(name, meaning) ff_stage_total name;
    struct {
        FF_STAGES(FF_STAGE_FIELD)
    } stages;
#undef FF_STAGE_FIELD
} ff_queue_status;

// Whether some worker can take a view now.
bool ff_queue_is_ready(const ff_queue *queue);
ff_queue_status ff_queue_describe(const ff_queue *queue);
// Fills in the live worker processes and returns how many there are.
size_t ff_queue_list_workers(const ff_queue *queue, ff_worker_status workers[FF_MAX_WORKERS]);
