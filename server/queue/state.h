// What the queue's files share. A job is a request, a task is one of its views, and a slice is the
// tasks that go to a worker together.
//
// Events only change this state and call ff_queue_wake. The pump then dispatches, encodes and
// delivers, so the owner's callbacks never run in the middle of a change.
#pragma once

#include <sys/queue.h>

#include "server/queue/blocks.h"
#include "server/queue/conduit.h"
#include "server/queue/devices.h"
#include "server/queue/policy.h"
#include "server/queue/queue.h"
#include "server/queue/script.h"
#include "server/reply/reply.h"

typedef struct ff_task ff_task;
typedef struct ff_slice ff_slice;
typedef struct ff_worker ff_worker;

typedef TAILQ_HEAD(ff_task_list, ff_task) ff_task_list;

struct ff_account {
    ff_queue *queue;
    size_t references;
    uint64_t held; // bytes of credit
};

typedef enum {
    FF_TASK_WAITING,  // in its job's `waiting`
    FF_TASK_SENT,     // in a slice
    FF_TASK_DRAWN,    // it waits for its turn in a video
    FF_TASK_ENCODING, // in the queue's `to_encode`, or on a thread
    FF_TASK_READY,    // for delivery in its turn
    FF_TASK_DELIVERED // the owner's until ff_piece_release
} ff_task_state;

struct ff_task {
    ff_reply_part part;          // first, so that a piece's address is its task's
    TAILQ_ENTRY(ff_task) in_job; // until it is delivered
    TAILQ_ENTRY(ff_task) in_line;
    ff_job *job; // a reference
    ff_task_state state;
    uint32_t index;
    ff_view *view;         // NULL for a piece of a zip's directory
    const ff_video *video; // that has its colour, or NULL
    ff_plane_layout planes;
    ff_slice *slice; // a reference, from when it is sent for as long as it needs its pixels
    ff_plane_places places;
    uint64_t charge; // its share of the slice's credit
    ff_report *report;
    bool was_sent;
    uint32_t strikes; // for workers that died while they drew it
    uint32_t pack_builds;
    struct ff_pack_pins *pins; // of the packs that were built for it; or NULL
    double ready_at;
    ff_task *next_in_piece; // a batch's piece holds several views, and the first one has it
};

struct ff_job {
    TAILQ_ENTRY(ff_job) link;
    ff_queue *queue;
    size_t references;
    ff_job_desc desc;    // owns its request, its strings and references to its account and videos
    ff_videos *reserved; // those videos until it ends, unless they are a stream's
    ff_reply_desc reply;
    ff_reply_index index;
    ff_lent_layout lent;
    ff_task_list tasks;   // made and not yet delivered, in order
    ff_task_list waiting; // those of them that need a worker, in order
    size_t waiting_count;
    uint32_t made, delivered;
    size_t pieces_out;     // that have not been released
    bool directory_is_out; // a piece of it has not been released
    _Atomic bool ended;
    _Atomic bool cancelled; // by its owner
    double ended_at;
    uint32_t failed_view; // the earliest; UINT32_MAX if none
    ff_error error;

    double arrived_at; // 0 once a view has been sent
    double timeout;
    double waiting_since;      // for its next view to be delivered
    bool is_slow, may_be_slow; // by its latest view; by that or by its first one's settings
    double view_cost;          // seconds times threads; 0 while unknown
    uint64_t view_overhead;    // bytes that a view takes beside its planes
    bool awaits_packs;
    bool builds_packs;
    double packs_built_at;
};

struct ff_slice {
    TAILQ_ENTRY(ff_slice) link;
    size_t references; // its worker's, and its tasks'
    ff_job *job;       // a reference
    ff_worker *worker; // NULL once that is done with it
    ff_block *block;
    uint64_t charge;                      // credit, held for as long as the block is
    uint64_t working_bytes, result_bytes; // its part of the queue's view_memory
    bool was_due;                         // bulk work's share: streams do not displace it
    double sent_at;
    uint32_t count;    // less those that were withdrawn
    uint32_t reported; // the tasks before this one are no longer the slice's concern
    uint32_t drawn;
    ff_task *tasks[];
};

typedef enum {
    FF_WORKER_DOWN,
    FF_WORKER_STARTING,
    FF_WORKER_READY,
    FF_WORKER_DYING, // not yet reaped
    FF_WORKER_VACANT // a spare that is not needed
} ff_worker_state;

// A place in the pool, which a series of processes fills.
struct ff_worker {
    ff_queue *queue;
    const char *device;
    uv_timer_t timer; // for whatever its state waits for
    ff_worker_state state;
    double state_since;
    ff_worker_status status;
    ff_conduit *conduit;
    ff_block_pool blocks;
    ff_slots slots;
    bool has_lent_memory; // it has mapped some client's

    TAILQ_HEAD(ff_slice_list, ff_slice) slices; // sent and not done
    size_t slice_count;
    double first_slice_since;
    uint32_t threads;    // that it may draw with just now
    ff_slice *scripting; // its next slice, while a thread writes the messages

    uint64_t memory_kills; // the machine's count when this process started
    bool faulted;          // it gave up by itself, for the reason in `problem`
    bool dismissed;        // it is a spare that was let go for want of work
    ff_error problem;
    uint32_t deaths;         // in a row, without a view drawn
    uint32_t start_failures; // in a row
};

struct ff_queue {
    ff_queue_desc desc;
    size_t references;
    uv_idle_t pump;
    uv_timer_t review; // wakes the pump when waiting has made a difference
    bool woken, announced, closing, closed;
    ff_queue_status status;
    uint32_t cores;

    char program[PATH_MAX];
    ff_worker_plan plan;
    ff_error start_problem;
    ff_worker *workers;
    size_t worker_count; // the planned ones, then the spares that have ever been started
    size_t place_count;

    TAILQ_HEAD(, ff_job) jobs; // the next in turn comes first
    ff_task_list to_encode;
    size_t encodes_running, builds_running;

    ff_share share;
    bool due_slice_is_out;
    double stream_cost;
    double stream_seen_at;
    ff_worker *stream_worker;
};

// queue.c
void ff_queue_wake(ff_queue *queue);
void ff_queue_release(ff_queue *queue);
// For uv_close, on a handle whose data has been set to the queue.
void ff_queue_on_handle_closed(uv_handle_t *handle);
ff_credit ff_account_credit(const ff_account *account);
void ff_stage_add(ff_stage_total *stage, uint64_t count, double seconds);

// job.c
void ff_job_release(ff_job *job);
// The job will end with this error once the views before `view` have been delivered.
void ff_job_fail(ff_job *job, uint32_t view, const ff_error *error);
// Fails a job whose client has waited for its next view for longer than it asked to.
void ff_job_check_timeout(ff_job *job, double now);
// Views that have yet to be sent.
size_t ff_job_views_left(const ff_job *job);
// The next of them, which stays in `waiting`; NULL if there is none.
ff_task *ff_job_next_task(ff_job *job);
// Runs the owner's callbacks, and forgets jobs that have ended.
void ff_jobs_deliver(ff_queue *queue);
// Those in its slice's block.
static inline size_t ff_task_plane_bytes(const ff_task *task) {
    return task->places.is_lent ? 0 : task->planes.size;
}
void ff_task_take(ff_task *task);
// Each of these three takes the task back from its slice or its encoder, and may free it.
void ff_task_requeue(ff_task *task);
void ff_task_fail(ff_task *task, const ff_error *error);
void ff_task_complete(ff_task *task);

// scheduler.c
void ff_schedule(ff_queue *queue);
// Learns from a slice that a worker has finished.
void ff_schedule_note(const ff_slice *slice, const ff_slice_summary *summary);

// threads.c
// Call it when a worker has turned busy or idle.
void ff_threads_share_out(ff_queue *queue);
// Those that a worker has even when all are busy.
uint32_t ff_threads_assured(const ff_worker *worker);

// dispatch.c
// Sends up to `views` of the job's next tasks, and beyond the first no more than `bytes`.
void ff_dispatch_slice(ff_job *job, ff_worker *worker, uint32_t views, uint64_t bytes,
                       bool was_due);

// slice.c
void ff_slice_release(ff_slice *slice);
// Ends the worker's reference.
void ff_slice_retire(ff_slice *slice);
uint32_t ff_slice_claimed(const ff_slice *slice);
// When the worker started on the view that it is drawing; 0 if it has not reached the slice.
double ff_slice_claimed_at(const ff_slice *slice);
// Requeues the unclaimed tasks after the first `kept`.
void ff_slice_withdraw(ff_slice *slice, uint32_t kept);
// Takes one of the VIEW messages; false if it makes no sense.
bool ff_slice_take_result(ff_slice *slice, const ff_message *message);
// Fails the first view that has not been reported.
void ff_slice_fail_next(ff_slice *slice, const ff_error *error);

typedef enum { FF_LOSS_BLAMELESS, FF_LOSS_KILLED, FF_LOSS_CRASHED } ff_loss;

// Retries what a dead worker had in hand. `cause` is for the error of a view that is given up.
void ff_slices_recover(ff_worker *worker, ff_loss loss, const char *cause);

// stacks.c
// Builds a piece for each of a row's views out of a batch's consecutive tasks, which are ready.
// Those pieces are the first tasks', and `*count` becomes their number.
bool ff_stack_tasks(ff_task **tasks, size_t *count, ff_error *error);

// encoder.c
ff_finished_view ff_task_result(const ff_task *task);
// Takes a task that has its report.
void ff_encoder_accept(ff_task *task);
void ff_encoders_run(ff_queue *queue);

// videos.c
// Both accept NULL. Releasing clears the pointer.
ff_videos *ff_videos_retain(ff_videos *videos);
void ff_videos_release(ff_videos **videos);
// Gives the task its video's encoder, unless another has that.
bool ff_task_claim_video(ff_task *task);
// On any thread, for the task that has the encoder. Sets the view's `video`.
bool ff_task_encode_video(ff_task *task, ff_finished_view *view, ff_error *error);
// These two accept any task. A frame that is encoded but never delivered makes the next a key
// frame.
void ff_task_leave_video(const ff_task *task);
void ff_task_note_video_delivered(const ff_task *task);

// video_hardware.c
void ff_video_hardware_try(ff_queue *queue);

// missing_packs.c
// Takes a task that a worker could not draw, and the recipes that it asked for.
void ff_supply_packs(ff_task *task, const ff_slice *slice, ff_bytes recipes);
// Once the task needs no worker any more.
void ff_task_unpin_packs(ff_task *task);

// unload.c
// Appends what the worker must be told, for after a slice.
void ff_worker_drop_surplus_scenes(ff_worker *worker, ff_buffer *messages);

// view_memory.c
// Until it is drawn.
uint64_t ff_task_working_bytes(const ff_task *task);
// Until it is sent: its planes, and as much again for their encoding.
static inline uint64_t ff_task_result_bytes(const ff_task *task) {
    return 2 * (uint64_t)ff_task_plane_bytes(task);
}
// Fails if it could never fit.
bool ff_task_check_size(const ff_task *task, ff_error *error);
bool ff_task_is_small(const ff_task *task);
bool ff_task_has_room(const ff_task *task);

// worker.c
void ff_worker_start(ff_worker *worker, ff_queue *queue, const char *device);
// Starts a process in a vacant place.
void ff_worker_launch(ff_worker *worker);
// Its timer closes once the process has gone.
void ff_worker_stop(ff_worker *worker);
// Replaces the lent memory that it has with this descriptor, which is taken over, or with -1.
void ff_worker_lend(ff_worker *worker, int descriptor);
// Call it when the worker's first slice, or that slice's job, has changed.
void ff_worker_watch(ff_worker *worker);

// spares.c
bool ff_job_is_traced(const ff_job *job);
// The job whose views it traces, or NULL.
const ff_job *ff_worker_traced_job(const ff_worker *worker);
// These learn how slow a job is: from a view that is yet to be drawn, and from the time of one.
void ff_job_note_view(ff_job *job, const ff_view *view);
void ff_job_note_seconds(ff_job *job, double view_seconds);
bool ff_is_any_worker_held(const ff_queue *queue);
bool ff_worker_is_spare(const ff_worker *worker);
bool ff_long_views_allow(const ff_worker *worker, const ff_job *job);
// For a job that could run: starts a spare if all workers are held and the job may have another.
void ff_spare_start_for(const ff_job *job);
// Finds the views that have turned out slow, and starts a spare for what was sent behind them.
void ff_spares_review(ff_queue *queue, double now);

// pool.c
bool ff_workers_start(ff_queue *queue, ff_error *error);
// Whether the start has an outcome; `*problem` is NULL if it is a good one.
bool ff_workers_have_started(const ff_queue *queue, const ff_error **problem);
// Why no worker can be started, or NULL if one runs or may soon.
const ff_error *ff_workers_outage(const ff_queue *queue);
