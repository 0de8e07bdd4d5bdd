#include "server/net/link.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "protocol/base/maths.h"
#include "server/net/unix_socket.h"

enum {
    STASH_LIMIT = 64 << 10, // unread bytes at which reading stops
    LINGER_QUIET_MS = 2000,
    KEEPALIVE_SECONDS = 60,
    // Writes that wait are sent together, which saves a quarter of a small frame's cost.
    JOINED_BYTES = 2 << 20,
    JOINED_BUFFERS = 256
};

typedef struct ff_link_write {
    STAILQ_ENTRY(ff_link_write) in_order;
    ff_release release;
    size_t size; // of the memory that it holds
    size_t buffer_count;
    uv_buf_t buffers[]; // followed by the copied bytes
} write_request;

static uv_stream_t *stream_of(ff_link *link) {
    return &link->socket.stream;
}

static bool is_closing(ff_link *link) {
    return uv_is_closing(&link->socket.handle);
}

static uint64_t after_seconds(const ff_link *link, double seconds) {
    return uv_now(link->server->loop) + (uint64_t)(seconds * 1000);
}

static void detach(ff_link *link) {
    const ff_link_protocol *protocol = link->protocol;
    link->protocol = NULL;
    if (protocol) {
        protocol->detach(link);
    }
}

void ff_link_keep_descriptor(ff_link *link, int descriptor) {
    if (link->descriptor >= 0) {
        close(link->descriptor);
    }
    link->descriptor = descriptor;
}

static void on_closed(uv_handle_t *handle) {
    ff_link *link = handle->data;
    ff_server *server = link->server;
    detach(link);
    if (link->woken) {
        TAILQ_REMOVE(&server->woken, link, among_woken);
    }
    LIST_REMOVE(link, among_all);
    server->stats.connections--;
    ff_link_keep_descriptor(link, -1);
    ff_buffer_free(&link->stash);
    free(link);
    ff_server_release(server);
}

void ff_link_close(ff_link *link) {
    link->ending = true;
    if (!is_closing(link)) {
        uv_close(&link->socket.handle, on_closed);
    }
}

void ff_link_abort(ff_link *link) {
    uv_os_fd_t descriptor;
    if (uv_fileno(&link->socket.handle, &descriptor) == 0) {
        struct linger reset = {.l_onoff = 1};
        setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    }
    ff_link_close(link);
}

static void linger(ff_link *link) {
    link->deadline = FF_MIN(uv_now(link->server->loop) + LINGER_QUIET_MS, link->linger_limit);
}

static void on_flushed(uv_shutdown_t *request, int status) {
    ff_link *link = request->handle->data;
    link->flushed = true;
    link->linger_limit = after_seconds(link, link->server->desc.limits.receive_timeout);
    linger(link);
    if (status < 0 || link->peer_ended) {
        ff_link_close(link);
    }
}

// An ending link's last write is followed by this.
static void shut_down(ff_link *link) {
    if (link->is_shut || is_closing(link)) {
        return;
    }
    link->is_shut = true;
    if (uv_shutdown(&link->shutdown, stream_of(link), on_flushed) < 0) {
        ff_link_close(link);
    }
}

void ff_link_end(ff_link *link) {
    if (link->ending) {
        return;
    }
    link->ending = true;
    link->deadline = 0;
    ff_link_wake(link);
    if (link->pending_writes == 0) {
        shut_down(link);
    }
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    *buffer = uv_buf_init(((ff_link *)handle->data)->server->read_buffer, FF_READ_SIZE);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer);

// Reading goes on while a request is served, which is how a disconnect is noticed.
static void pace_reading(ff_link *link) {
    bool wanted = link->unread.size < STASH_LIMIT && !link->peer_ended;
    if (wanted != link->reading && !is_closing(link)) {
        link->reading = wanted;
        if (!wanted) {
            uv_read_stop(stream_of(link));
        } else if (uv_read_start(stream_of(link), lend_buffer, on_read) < 0) {
            ff_link_close(link);
        }
    }
}

// Moves what is unread, and `more`, into a stash of their own.
static void stash_input(ff_link *link, ff_bytes more) {
    ff_buffer stash = {0};
    ff_buffer_append(&stash, link->unread.data, link->unread.size);
    ff_buffer_append(&stash, more.data, more.size);
    ff_buffer_free(&link->stash);
    link->stash = stash;
    link->unread = ff_buffer_bytes(&stash);
    if (stash.failed) {
        ff_link_abort(link);
    }
}

static void advance(ff_link *link) {
    if (!link->ending) {
        link->protocol->advance(link);
    }
    if (link->ending) {
        link->unread.size = 0;
        detach(link);
    }
    if (link->unread.size == 0) {
        ff_buffer_free(&link->stash);
    } else if (!link->stash.data) {
        stash_input(link, (ff_bytes){0});
    }
    pace_reading(link);
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

// libuv gives up a descriptor that it has received only as a handle.
static void receive_descriptors(ff_link *link) {
    while (link->socket.handle.type == UV_NAMED_PIPE &&
           uv_pipe_pending_count(&link->socket.pipe) > 0) {
        ff_socket *holder = malloc(sizeof *holder);
        if (!holder) {
            ff_link_abort(link);
            return;
        }
        uv_pipe_init(link->server->loop, &holder->pipe, false);
        uv_os_fd_t received;
        bool accepted = uv_accept(stream_of(link), &holder->stream) == 0 &&
                        uv_fileno(&holder->handle, &received) == 0;
        ff_link_keep_descriptor(link, accepted ? fcntl(received, F_DUPFD_CLOEXEC, 0) : -1);
        uv_close(&holder->handle, free_handle);
    }
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    ff_link *link = stream->data;
    if (size == UV_EOF && !link->flushed) {
        link->peer_ended = true;
        ff_link_end(link);
    } else if (size < 0) {
        ff_link_close(link);
    } else if (size > 0) {
        link->server->stats.received_bytes += (size_t)size;
        receive_descriptors(link);
        ff_bytes received = {(const uint8_t *)buffer->base, (size_t)size};
        if (link->stash.data) {
            stash_input(link, received);
        } else {
            link->unread = received;
        }
        if (link->flushed) {
            linger(link);
        }
        advance(link);
    }
}

static void on_wake(uv_idle_t *waker) {
    ff_server *server = waker->data;
    // Those that are woken meanwhile wait for the loop's next turn.
    size_t count = 0;
    ff_link *link;
    TAILQ_FOREACH(link, &server->woken, among_woken) {
        count++;
    }
    while (count-- > 0) {
        link = TAILQ_FIRST(&server->woken);
        TAILQ_REMOVE(&server->woken, link, among_woken);
        link->woken = false;
        advance(link);
    }
    if (TAILQ_EMPTY(&server->woken)) {
        uv_idle_stop(waker);
    }
}

void ff_link_wake(ff_link *link) {
    if (!link->woken && !is_closing(link)) {
        link->woken = true;
        TAILQ_INSERT_TAIL(&link->server->woken, link, among_woken);
        uv_idle_start(&link->server->waker, on_wake);
    }
}

// A network needs a long queue to stay busy. A client on this machine does not, and the pages of a
// short one stay in the processor's cache.
static void shorten_local_queue(ff_link *link) {
    enum { UNSENT_BYTES = 128 << 10 };
    uv_os_fd_t connection;
    if (link->server->loopback && uv_fileno(&link->socket.handle, &connection) == 0) {
        setsockopt(connection, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_BYTES}, sizeof(int));
    }
}

static bool accept_tcp(ff_link *link) {
    uv_tcp_t *socket = &link->socket.tcp;
    uv_tcp_init(link->server->loop, socket);
    struct sockaddr_storage peer;
    int size = sizeof peer;
    if (uv_accept(&link->server->listener.stream, stream_of(link)) < 0 ||
        uv_tcp_getpeername(socket, (struct sockaddr *)&peer, &size) < 0) {
        return false;
    }
    uv_ip_name((struct sockaddr *)&peer, link->peer, sizeof link->peer);
    uv_tcp_nodelay(socket, 1);
    shorten_local_queue(link);
    uv_tcp_keepalive(socket, 1, KEEPALIVE_SECONDS);
    return true;
}

static bool accept_unix(ff_link *link) {
    uv_pipe_init(link->server->loop, &link->socket.pipe, true);
    strcpy(link->peer, "unix");
    uv_os_fd_t connection;
    return uv_accept(&link->server->listener.stream, stream_of(link)) == 0 &&
           uv_fileno(&link->socket.handle, &connection) == 0 && ff_unix_peer_is_owner(connection);
}

ff_link *ff_link_accept(ff_server *server) {
    ff_link *link = calloc(1, sizeof *link);
    if (!link) {
        return NULL;
    }
    link->socket.handle.data = link;
    link->descriptor = -1;
    STAILQ_INIT(&link->writes);
    link->server = server;
    link->surplus = ++server->stats.connections > server->desc.limits.connections;
    server->references++;
    LIST_INSERT_HEAD(&server->links, link, among_all);
    if (!(server->path ? accept_unix(link) : accept_tcp(link))) {
        ff_link_close(link);
        return NULL;
    }
    pace_reading(link);
    return link;
}

static void run_release(ff_release release) {
    if (release.call) {
        release.call(release.context);
    }
}

static void end_writes(ff_link *link, size_t count) {
    for (; count > 0; count--) {
        write_request *write = STAILQ_FIRST(&link->writes);
        STAILQ_REMOVE_HEAD(&link->writes, in_order);
        link->pending_writes--;
        link->held_bytes -= write->size;
        link->server->stats.unsent_bytes -= write->release.held_bytes;
        run_release(write->release);
        free(write);
    }
}

static void on_written(uv_write_t *request, int status);

// Hands the first of the pending writes to libuv, with as many more as may join it.
static void start_writing(ff_link *link) {
    const write_request *first = STAILQ_FIRST(&link->writes);
    uv_buf_t joined[JOINED_BUFFERS];
    size_t count = 0;
    size_t bytes = 0;
    for (const write_request *write = first;
         write && bytes < JOINED_BYTES && count + write->buffer_count <= JOINED_BUFFERS;
         write = STAILQ_NEXT(write, in_order)) {
        memcpy(joined + count, write->buffers, write->buffer_count * sizeof *joined);
        count += write->buffer_count;
        bytes += ff_total_size(write->buffers, write->buffer_count);
        link->writes_out++;
    }
    const uv_buf_t *buffers = count > 0 ? joined : first->buffers;
    count = count > 0 ? count : first->buffer_count;
    link->writes_out = FF_MAX(link->writes_out, 1);
    link->queued_bytes += ff_total_size(buffers, count);
    if (is_closing(link) ||
        uv_write(&link->writing, stream_of(link), buffers, (unsigned)count, on_written) < 0) {
        ff_link_abort(link);
        end_writes(link, link->pending_writes);
    }
}

static void on_written(uv_write_t *request, int status) {
    ff_link *link = request->handle->data;
    if (status < 0) {
        ff_link_close(link);
    }
    end_writes(link, link->writes_out);
    link->writes_out = 0;
    if (link->pending_writes > 0) {
        start_writing(link);
    } else if (link->ending) {
        shut_down(link);
    }
    advance(link);
}

void ff_link_write(ff_link *link, ff_bytes before, const uv_buf_t *pieces, size_t count,
                   const char *after, ff_release release) {
    size_t buffer_count = count + 2;
    size_t size = sizeof(write_request) + buffer_count * sizeof(uv_buf_t) + before.size;
    write_request *write = link->ending ? NULL : malloc(size);
    if (!write) {
        if (!link->ending) {
            ff_link_abort(link);
        }
        run_release(release);
        return;
    }
    *write = (write_request){
        .release = release, .size = size + release.held_bytes, .buffer_count = buffer_count};
    void *copy = write->buffers + buffer_count;
    if (before.size > 0) {
        memcpy(copy, before.data, before.size);
    }
    write->buffers[0] = ff_borrow(copy, before.size);
    for (size_t i = 0; i < count; i++) {
        write->buffers[i + 1] = pieces[i];
    }
    write->buffers[count + 1] = ff_borrow(after, after ? strlen(after) : 0);
    STAILQ_INSERT_TAIL(&link->writes, write, in_order);
    link->held_bytes += write->size;
    link->server->stats.sent_bytes += ff_total_size(write->buffers, buffer_count);
    link->server->stats.unsent_bytes += release.held_bytes;
    link->pending_writes++;
    if (link->writes_out == 0) {
        link->delivered_at = uv_now(link->server->loop);
        start_writing(link);
    }
}

void ff_link_expire_in(ff_link *link, double seconds) {
    if (!link->ending) {
        link->deadline = seconds > 0 ? after_seconds(link, seconds) : 0;
    }
}

// Asks the kernel, since a slow reader can take minutes to make room for another write.
static bool is_stalled(ff_link *link, uint64_t now) {
    uv_os_fd_t descriptor;
    int unacknowledged = 0;
    if (uv_fileno(&link->socket.handle, &descriptor) == 0) {
        ioctl(descriptor, SIOCOUTQ, &unacknowledged);
    }
    uint64_t delivered = link->queued_bytes - uv_stream_get_write_queue_size(stream_of(link)) -
                         (uint64_t)unacknowledged;
    if (delivered != link->delivered_bytes) {
        link->delivered_bytes = delivered;
        link->delivered_at = now;
    }
    return (double)(now - link->delivered_at) > link->server->desc.limits.send_timeout * 1000;
}

void ff_link_sweep(ff_link *link) {
    uint64_t now = uv_now(link->server->loop);
    if (is_closing(link)) {
        return;
    }
    if (link->pending_writes > 0 && is_stalled(link, now)) {
        ff_link_abort(link);
    } else if (link->deadline != 0 && now >= link->deadline) {
        link->deadline = 0;
        if (link->ending) {
            ff_link_close(link);
        } else {
            link->protocol->expire(link);
        }
    }
}
