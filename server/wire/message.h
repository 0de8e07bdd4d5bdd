// Messages between the daemon and a worker, on a Unix stream socket. Both ends come from one
// build, so numbers travel as they are in memory.
#pragma once

#include <sys/types.h>

#include "protocol/base/buffer.h"
#include "protocol/report.h"

// The worker's end of the socket.
enum { FF_WORKER_SOCKET = 3 };

// The device on a worker's command line that stands for the cpu back end.
#define FF_CPU_DEVICE "software"

// The most scenes that a worker holds at once. Each slot starts empty.
enum { FF_WORLD_SLOTS = 256 };

enum { FF_MAX_SLICE_VIEWS = 256 };

// Each with what its subject is, and its payload.
typedef enum {
    // To the worker. A slice is BEGIN_SLICE, its views, END_SLICE. A view is BEGIN_VIEW, changes
    // to worlds and at most one FLOW_TARGET, then DRAW. A batch's slice has its changes, a TABLE
    // and
    // the KEEP_VIEWs first; each of its views is then BEGIN_VIEW and DRAW_ROW.
    FF_MESSAGE_MAP_BLOCK,   // block; none, but a descriptor has been sent no later than it
    FF_MESSAGE_UNMAP_BLOCK, // block; none
    FF_MESSAGE_LEND,        // 1 if a client's memory comes as a descriptor, 0 to let it go; none
    FF_MESSAGE_BEGIN_SLICE, // block; none
    FF_MESSAGE_BEGIN_VIEW,  // none; ff_plane_places
    FF_MESSAGE_PUT_ENTRY,   // slot; an entry's record
    FF_MESSAGE_DROP_ENTRY,  // slot; one byte of ff_entry_kind, the name and a NUL
    FF_MESSAGE_MOVE, // none; a record of moves, which hold for the next FLOW_TARGET or DRAW alone
    FF_MESSAGE_FLOW_TARGET, // slot; a view's record
    FF_MESSAGE_DRAW,        // slot; a view's record
    FF_MESSAGE_TABLE,       // slot; a pose table's record, with the slice's rows
    FF_MESSAGE_KEEP_VIEW,   // its place among a row's views; a view's record
    FF_MESSAGE_DRAW_ROW,    // the place of a kept view; the uint32 row
    FF_MESSAGE_END_SLICE,   // none; none
    FF_MESSAGE_EMPTY_SLOT,  // slot; none
    FF_MESSAGE_UNLOAD,      // none; none. Deleted packs go. USAGE answers it

    // To the daemon. Each view that was claimed gets one of the three VIEW messages, in order.
    FF_MESSAGE_READY,        // none; ff_worker_hello
    FF_MESSAGE_FATAL,        // none; ff_error; the worker then exits
    FF_MESSAGE_VIEW_DONE,    // none; a report's record
    FF_MESSAGE_VIEW_FAILED,  // 1 if it was the flow target that failed, else 0; ff_error
    FF_MESSAGE_VIEW_MISSING, // none; the recipes of the packs that it lacks
    FF_MESSAGE_SLICE_DONE,   // none; ff_slice_summary
    FF_MESSAGE_USAGE         // none; ff_device_usage
} ff_message_kind;

typedef struct {
    uint64_t gl_objects;
    uint64_t resident_bytes;
} ff_device_usage;

typedef struct {
    uint32_t is_cpu; // its back end; else gl
    uint32_t device; // of gl
    uint32_t software;
    char renderer[128];
    ff_device_usage usage;
} ff_worker_hello;

typedef struct {
    double seconds;        // from BEGIN_SLICE to END_SLICE
    double thread_seconds; // each of those seconds times the threads that it might use then
    ff_device_usage usage;
} ff_slice_summary;

typedef struct {
    ff_message_kind kind;
    uint32_t subject;
    ff_bytes payload; // aligned to 16
} ff_message;

// Append the payload between these two calls; the second takes what the first returned.
size_t ff_message_open(ff_buffer *out, ff_message_kind kind, uint32_t subject);
void ff_message_close(ff_buffer *out, size_t start);
void ff_message_write(ff_buffer *out, ff_message_kind kind, uint32_t subject, const void *payload,
                      size_t size);
// Copies a payload of a fixed size; false if it has another.
bool ff_message_read(const ff_message *message, void *payload, size_t size);
// Copies an ff_error and makes it safe to use; false if the payload is not one.
bool ff_message_read_error(const ff_message *message, ff_error *error);
// A report that is safe to use, as one block for free(); NULL if the payload is not one.
ff_report *ff_message_read_report(const ff_message *message, ff_error *error);

// Bytes and descriptors that have arrived. Starts as {0}.
typedef struct {
    ff_buffer bytes;
    size_t consumed;
    FF_ARRAY(int) descriptors;
} ff_inbox;

// Receives once, and returns what recv does. Earlier messages' payloads are gone after it.
ssize_t ff_inbox_receive(ff_inbox *inbox, int socket);
// False until a whole message has arrived.
bool ff_inbox_next(ff_inbox *inbox, ff_message *message);
// The oldest descriptor, which the caller closes, or -1.
int ff_inbox_take_descriptor(ff_inbox *inbox);
void ff_inbox_free(ff_inbox *inbox);

// Sends once, with `descriptor` unless it is negative, and returns what send does. No SIGPIPE.
ssize_t ff_socket_send(int socket, ff_bytes bytes, int descriptor);
