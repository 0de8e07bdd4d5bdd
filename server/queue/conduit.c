#include "server/queue/conduit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "server/system/io.h"

typedef struct parcel {
    STAILQ_ENTRY(parcel) link;
    ff_buffer bytes;
    size_t sent;
    int descriptor;
} parcel;

struct ff_conduit {
    uv_poll_t poll;
    int socket;
    int events;
    ff_conduit_handler handler;
    ff_inbox inbox;
    STAILQ_HEAD(, parcel) outbox;
};

static void on_event(uv_poll_t *poll, int status, int events);

static void drop_first_parcel(ff_conduit *conduit) {
    parcel *first = STAILQ_FIRST(&conduit->outbox);
    STAILQ_REMOVE_HEAD(&conduit->outbox, link);
    ff_close(&first->descriptor);
    ff_buffer_free(&first->bytes);
    free(first);
}

// The worker reads to the end and exits, and so the conduit ends.
static void stop_sending(ff_conduit *conduit) {
    while (!STAILQ_EMPTY(&conduit->outbox)) {
        drop_first_parcel(conduit);
    }
    shutdown(conduit->socket, SHUT_WR);
}

static void flush(ff_conduit *conduit) {
    for (parcel *first; (first = STAILQ_FIRST(&conduit->outbox));) {
        ff_bytes rest = {first->bytes.data + first->sent, first->bytes.size - first->sent};
        ssize_t count = ff_socket_send(conduit->socket, rest, first->descriptor);
        if (count < 0) {
            if (errno != EAGAIN) {
                stop_sending(conduit);
            }
            break;
        }
        ff_close(&first->descriptor);
        first->sent += (size_t)count;
        if (first->sent == first->bytes.size) {
            drop_first_parcel(conduit);
        }
    }
    int events = UV_READABLE | (STAILQ_EMPTY(&conduit->outbox) ? 0 : UV_WRITABLE);
    if (events != conduit->events) {
        conduit->events = events;
        uv_poll_start(&conduit->poll, events, on_event);
    }
}

typedef enum { RECEIVED, DRAINED, ENDED } receipt;

static receipt receive(ff_conduit *conduit) {
    ssize_t count = ff_inbox_receive(&conduit->inbox, conduit->socket);
    if (count <= 0) {
        return count < 0 && errno == EAGAIN ? DRAINED : ENDED;
    }
    for (ff_message message; ff_inbox_next(&conduit->inbox, &message);) {
        if (!conduit->handler.on_message(conduit->handler.context, &message)) {
            return ENDED;
        }
    }
    return RECEIVED;
}

static void on_event(uv_poll_t *poll, int status, int events) {
    ff_conduit *conduit = poll->data;
    if (status < 0) {
        // A worker that dies with unread messages resets the socket, after its last results.
        while (receive(conduit) == RECEIVED) {
        }
        conduit->handler.on_end(conduit->handler.context);
        return;
    }
    if (events & UV_WRITABLE) {
        flush(conduit);
    }
    if ((events & UV_READABLE) && receive(conduit) == ENDED) {
        conduit->handler.on_end(conduit->handler.context);
    }
}

bool ff_conduit_open(uv_loop_t *loop, const ff_conduit_handler *handler, ff_conduit **conduit,
                     int *far_end, ff_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return ff_fail_errno(error, "cannot make a socket for a worker");
    }
    ff_conduit *made = calloc(1, sizeof *made);
    if (!made || uv_poll_init(loop, &made->poll, ends[0]) != 0) {
        ff_close(&ends[0]);
        ff_close(&ends[1]);
        free(made);
        return ff_fail_memory(error);
    }
    made->poll.data = made;
    made->socket = ends[0];
    made->handler = *handler;
    STAILQ_INIT(&made->outbox);
    flush(made);
    *conduit = made;
    *far_end = ends[1];
    return true;
}

static void on_closed(uv_handle_t *poll) {
    free(poll->data);
}

void ff_conduit_close(ff_conduit **conduit) {
    ff_conduit *closing = *conduit;
    if (!closing) {
        return;
    }
    *conduit = NULL;
    stop_sending(closing);
    uv_close((uv_handle_t *)&closing->poll, on_closed);
    ff_close(&closing->socket);
    ff_inbox_free(&closing->inbox);
}

void ff_conduit_send(ff_conduit *conduit, ff_buffer *messages, int descriptor) {
    if (messages->size == 0 && !messages->failed) {
        return;
    }
    parcel *last = messages->failed ? NULL : malloc(sizeof *last);
    if (!last) {
        ff_close(&descriptor);
        ff_buffer_free(messages);
        stop_sending(conduit);
        return;
    }
    *last = (parcel){.bytes = *messages, .descriptor = descriptor};
    *messages = (ff_buffer){0};
    STAILQ_INSERT_TAIL(&conduit->outbox, last, link);
    flush(conduit);
}
