#include "server/net/server.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/base/unix_address.h"
#include "server/net/link.h"
#include "server/net/unix_socket.h"
#include "server/system/budget.h"

enum {
    SWEEP_MS = 250,
    DRAINING_SWEEP_MS = 5,
    SURPLUS_CONNECTIONS = 256 // past the limit; any more are closed without a reply
};

void ff_server_release(ff_server *server) {
    if (--server->references == 0) {
        free(server);
    }
}

bool ff_server_has_room(const ff_server *server, uint64_t held, uint64_t more, ff_error *error) {
    uint64_t others = server->stats.buffered_bytes - held;
    if (ff_budget_admits(held + more, others, server->desc.limits.buffered_bytes)) {
        return true;
    }
    return ff_fail(error, FF_ERR_BUSY,
                   "too many request bytes are in flight (--max-buffered-bytes)");
}

static void on_sweep(uv_timer_t *sweeper) {
    ff_server *server = sweeper->data;
    bool busy = false;
    ff_link *link;
    LIST_FOREACH(link, &server->links, among_all) {
        ff_link_sweep(link);
        busy |= link->pending_writes > 0 || (link->protocol && link->protocol->is_busy(link));
    }
    void (*on_drained)(void *) = server->on_drained;
    if (on_drained && !busy) {
        server->on_drained = NULL;
        on_drained(server->drained_context);
    } else if (LIST_EMPTY(&server->links)) {
        uv_timer_stop(sweeper);
    }
}

static void on_connection(uv_stream_t *listener, int status) {
    ff_server *server = listener->data;
    ff_link *link = status < 0 ? NULL : ff_link_accept(server);
    if (!link) {
        return;
    }
    if (server->stats.connections > server->desc.limits.connections + SURPLUS_CONNECTIONS ||
        !ff_http_attach(link)) {
        ff_link_close(link);
    }
    if (!uv_is_active((uv_handle_t *)&server->sweeper)) {
        uv_timer_start(&server->sweeper, on_sweep, SWEEP_MS, SWEEP_MS);
    }
}

static bool resolve(const char *address, struct addrinfo **found, ff_error *error) {
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : "";
    if (!*port || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > UINT16_MAX) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "cannot listen on \"%s\": write HOST:PORT, such as 127.0.0.1:7373, or "
                       "unix:PATH",
                       address);
    }
    int length = (int)(colon - address);
    int bracket = length >= 2 && address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", length - 2 * bracket, address + bracket);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(*host ? host : "0.0.0.0", port, &hints, found);
    return status == 0 || ff_fail(error, FF_ERR_INVALID_VALUE, "cannot listen on %s: %s", address,
                                  gai_strerror(status));
}

static bool check_socket(const ff_server *server, int status, ff_error *error) {
    return status == 0 || ff_fail(error, FF_ERR_INTERNAL, "cannot listen on %s: %s",
                                  server->desc.address, uv_strerror(status));
}

static bool bind_unix(ff_server *server, const char *path, ff_error *error) {
    uv_pipe_init(server->loop, &server->listener.pipe, false);
    int listener = ff_unix_socket_bind(path, error);
    if (listener < 0) {
        return false;
    }
    server->path = path;
    server->loopback = true;
    snprintf(server->url, sizeof server->url, "%s", server->desc.address);
    return check_socket(server, uv_pipe_open(&server->listener.pipe, listener), error);
}

static bool bind_tcp(ff_server *server, ff_error *error) {
    uv_tcp_t *listener = &server->listener.tcp;
    uv_tcp_init(server->loop, listener);
    struct addrinfo *found;
    if (!resolve(server->desc.address, &found, error)) {
        return false;
    }
    int status = uv_tcp_bind(listener, found->ai_addr, 0);
    freeaddrinfo(found);
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound;
    int size = sizeof bound;
    if (!check_socket(server, status, error) ||
        !check_socket(server, uv_tcp_getsockname(listener, &bound.any, &size), error)) {
        return false;
    }
    char host[INET6_ADDRSTRLEN];
    uv_ip_name(&bound.any, host, sizeof host);
    if (bound.any.sa_family == AF_INET6) {
        server->loopback = IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr);
        snprintf(server->url, sizeof server->url, "http://[%s]:%u", host,
                 ntohs(bound.v6.sin6_port));
    } else {
        server->loopback = ntohl(bound.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
        snprintf(server->url, sizeof server->url, "http://%s:%u", host, ntohs(bound.v4.sin_port));
    }
    return true;
}

ff_server *ff_server_create(uv_loop_t *loop, const ff_server_desc *desc, ff_error *error) {
    ff_server *server = calloc(1, sizeof *server);
    if (!server) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    server->desc = *desc;
    server->loop = loop;
    TAILQ_INIT(&server->woken);
    uv_timer_init(loop, &server->sweeper);
    uv_idle_init(loop, &server->waker);
    server->listener.handle.data = server->sweeper.data = server->waker.data = server;
    server->references = 3;
    const char *path = ff_unix_path_of(desc->address);
    if (!(path ? bind_unix(server, path, error) : bind_tcp(server, error))) {
        ff_server_destroy(&server);
    }
    return server;
}

bool ff_server_listen(ff_server *server, ff_error *error) {
    int status = uv_listen(&server->listener.stream, SOMAXCONN, on_connection);
    return check_socket(server, status, error);
}

const char *ff_server_url(const ff_server *server) {
    return server->url;
}

bool ff_server_is_loopback(const ff_server *server) {
    return server->loopback;
}

ff_server_stats ff_server_get_stats(const ff_server *server) {
    return server->stats;
}

void ff_server_drain(ff_server *server, void (*on_drained)(void *context), void *context) {
    server->draining = true;
    server->on_drained = on_drained;
    server->drained_context = context;
    uv_timer_start(&server->sweeper, on_sweep, 0, DRAINING_SWEEP_MS);
}

static void on_handle_closed(uv_handle_t *handle) {
    ff_server_release(handle->data);
}

void ff_server_destroy(ff_server **server) {
    if (!*server) {
        return;
    }
    ff_link *link;
    LIST_FOREACH(link, &(*server)->links, among_all) {
        ff_link_close(link);
    }
    if ((*server)->path) {
        unlink((*server)->path);
    }
    uv_close(&(*server)->listener.handle, on_handle_closed);
    uv_close((uv_handle_t *)&(*server)->sweeper, on_handle_closed);
    uv_close((uv_handle_t *)&(*server)->waker, on_handle_closed);
    *server = NULL;
}
