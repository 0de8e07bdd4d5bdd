#include "server/net/exchange.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "server/net/http.h"

enum {
    SKIPPED_BYTES = 64 << 10, // of an unwanted body, that are read to keep the connection
    HEADER_VALUE_SIZE = 1024
};

static const struct {
    int status;
    const char *phrase;
} PHRASES[] = {
    {200, "OK"},
    {101, "Switching Protocols"},
    {201, "Created"},
    {204, "No Content"},
    {304, "Not Modified"},
    {400, "Bad Request"},
    {401, "Unauthorized"},
    {403, "Forbidden"},
    {404, "Not Found"},
    {405, "Method Not Allowed"},
    {408, "Request Timeout"},
    {409, "Conflict"},
    {412, "Precondition Failed"},
    {413, "Content Too Large"},
    {422, "Unprocessable Content"},
    {431, "Request Header Fields Too Large"},
    {500, "Internal Server Error"},
    {503, "Service Unavailable"},
    {504, "Gateway Timeout"},
    {507, "Insufficient Storage"},
};

static const char *phrase_of(int status) {
    for (size_t i = 0; i < FF_COUNT(PHRASES); i++) {
        if (PHRASES[i].status == status) {
            return PHRASES[i].phrase;
        }
    }
    return "";
}

ff_exchange *ff_exchange_create(ff_link *link, ff_head *head) {
    ff_exchange *exchange = calloc(1, sizeof *exchange);
    if (!exchange) {
        return NULL;
    }
    exchange->head = *head;
    *head = (ff_head){0};
    memcpy(exchange->peer, link->peer, sizeof exchange->peer);
    exchange->surplus = link->surplus;
    exchange->started_ns = uv_hrtime();
    exchange->link = link;
    exchange->server = link->server;
    exchange->server->references++;
    return exchange;
}

bool ff_exchange_is_cancelled(const ff_exchange *exchange) {
    return !exchange->link || exchange->link->ending;
}

int ff_exchange_take_descriptor(ff_exchange *exchange) {
    if (!exchange->link) {
        return -1;
    }
    int descriptor = exchange->link->descriptor;
    exchange->link->descriptor = -1;
    return descriptor;
}

void ff_exchange_drop_body(ff_exchange *exchange) {
    exchange->server->stats.buffered_bytes -= exchange->body.size;
    ff_buffer_free(&exchange->body);
}

static void destroy(ff_exchange *exchange) {
    ff_server *server = exchange->server;
    if (exchange->link) {
        ff_link_keep_descriptor(exchange->link, -1);
        ff_http_finish(exchange->link, exchange->closes);
    }
    server->desc.on_finish(server->desc.context, exchange);
    ff_exchange_drop_body(exchange);
    ff_buffer_free(&exchange->reply_headers);
    ff_head_free(&exchange->head);
    free(exchange);
    ff_server_release(server);
}

static void finish(ff_exchange *exchange) {
    if (ff_exchange_is_cancelled(exchange) && exchange->status < 500) {
        exchange->status = FF_STATUS_CLIENT_LEFT;
    }
    destroy(exchange);
}

// Takes `before`.
static void transmit(ff_exchange *exchange, ff_buffer *before, const uv_buf_t *pieces, size_t count,
                     const char *after, ff_release release) {
    if (exchange->link && before->failed) {
        ff_link_abort(exchange->link);
    }
    if (exchange->link) {
        ff_link_write(exchange->link, ff_buffer_bytes(before), pieces, count, after, release);
    } else if (release.call) {
        release.call(release.context);
    }
    ff_buffer_free(before);
}

static void transmit_text(ff_exchange *exchange, const char *text) {
    transmit(exchange, &(ff_buffer){0}, NULL, 0, text, (ff_release){0});
}

bool ff_exchange_end_body(ff_exchange *exchange, const ff_error *error) {
    void (*on_end)(ff_exchange *, const ff_error *) = exchange->reader.on_end;
    if (!on_end) {
        return false;
    }
    exchange->reader.on_end = NULL;
    if (exchange->link) {
        ff_http_pace_body(exchange->link, false);
    }
    on_end(exchange, error);
    return true;
}

static bool admits(const ff_exchange *exchange, uint64_t more, ff_error *error) {
    const ff_body_reader *reader = &exchange->reader;
    if (more > reader->limit - exchange->received_bytes) {
        return ff_fail(error, FF_ERR_TOO_LARGE, "the body has more than %" PRIu64 " bytes (%s)",
                       reader->limit, reader->limit_name);
    }
    return reader->on_chunk ||
           ff_server_has_room(exchange->server, exchange->body.size, more, error);
}

static bool is_unpacked(const ff_head *head, ff_error *error) {
    const char *coding = ff_head_header(head, "Content-Encoding");
    return !coding || !*coding || strcasecmp(coding, "identity") == 0 ||
           ff_fail(error, FF_ERR_BAD_REQUEST,
                   "send the body as it is: Content-Encoding \"%.40s\" is not unpacked", coding);
}

void ff_exchange_read(ff_exchange *exchange, ff_body_reader reader) {
    ff_error error;
    exchange->reader = reader;
    if (ff_exchange_is_cancelled(exchange)) {
        ff_error_set(&error, FF_ERR_BAD_REQUEST, "the connection closed before the body was read");
        ff_exchange_end_body(exchange, &error);
    } else if (!is_unpacked(&exchange->head, &error) ||
               !admits(exchange, exchange->head.content_length, &error)) {
        ff_exchange_end_body(exchange, &error);
    } else if (exchange->body_ended) {
        ff_exchange_end_body(exchange, NULL);
    } else {
        if (exchange->head.expects_continue) {
            exchange->head.expects_continue = false;
            transmit_text(exchange, "HTTP/1.1 100 Continue\r\n\r\n");
        }
        ff_exchange_pause(exchange, false);
    }
}

void ff_exchange_pause(ff_exchange *exchange, bool paused) {
    exchange->paused = paused;
    if (exchange->link && exchange->reader.on_end) {
        ff_http_pace_body(exchange->link, !paused);
        ff_link_wake(exchange->link);
    }
}

void ff_exchange_take_chunk(ff_exchange *exchange, ff_bytes chunk) {
    ff_error error;
    bool admitted = admits(exchange, chunk.size, &error);
    exchange->received_bytes += chunk.size;
    if (!admitted) {
        ff_exchange_end_body(exchange, &error);
        return;
    }
    if (exchange->reader.on_chunk) {
        exchange->reader.on_chunk(exchange, chunk);
        return;
    }
    ff_buffer_append(&exchange->body, chunk.data, chunk.size);
    if (exchange->body.failed) {
        (void)ff_fail_memory(&error);
        ff_exchange_end_body(exchange, &error);
        return;
    }
    exchange->server->stats.buffered_bytes += chunk.size;
}

void ff_exchange_header(ff_exchange *exchange, const char *name, const char *format, ...) {
    char value[HEADER_VALUE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    for (char *at = value; *at; at++) {
        *at = (unsigned char)*at < ' ' || *at == 0x7f ? ' ' : *at;
    }
    ff_buffer_printf(&exchange->reply_headers, "%s: %s\r\n", name, value);
}

static bool must_close(const ff_exchange *exchange) {
    const ff_head *head = &exchange->head;
    bool skippable = !head->chunked && !head->expects_continue &&
                     head->content_length - exchange->received_bytes <= SKIPPED_BYTES;
    return exchange->closes || !head->keep_alive || exchange->surplus ||
           exchange->server->draining || !(exchange->body_ended || skippable);
}

// All but the length and the empty line.
static ff_buffer write_head(ff_exchange *exchange, int status, const char *type) {
    exchange->status = status;
    exchange->reader.on_end = NULL;
    exchange->closes = status != 101 && must_close(exchange);
    char date[sizeof "Thu, 01 Jan 1970 00:00:00 GMT"];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &(struct tm){0}));

    ff_buffer head = {.failed = exchange->reply_headers.failed};
    ff_buffer_printf(&head, "HTTP/1.1 %d %s\r\nDate: %s\r\n%s", status, phrase_of(status), date,
                     exchange->closes ? "Connection: close\r\n" : "");
    if (type) {
        ff_buffer_printf(&head, "Content-Type: %s\r\n", type);
    }
    ff_buffer_append(&head, exchange->reply_headers.data, exchange->reply_headers.size);
    return head;
}

static bool wants_content(const ff_exchange *exchange) {
    return strcmp(exchange->head.method, "HEAD") != 0;
}

void ff_exchange_reply(ff_exchange *exchange, int status, const char *type, const uv_buf_t *pieces,
                       size_t count, ff_release release) {
    ff_buffer head = write_head(exchange, status, type);
    if (type) {
        ff_buffer_printf(&head, "Content-Length: %zu\r\n", ff_total_size(pieces, count));
    }
    ff_buffer_append_text(&head, "\r\n");
    count = wants_content(exchange) ? count : 0;
    exchange->sent_bytes = ff_total_size(pieces, count);
    transmit(exchange, &head, pieces, count, NULL, release);
    finish(exchange);
}

void ff_exchange_begin(ff_exchange *exchange, int status, const char *type) {
    ff_buffer head = write_head(exchange, status, type);
    const char *ending = exchange->head.http_1_0 ? "\r\n" : "Transfer-Encoding: chunked\r\n\r\n";
    transmit(exchange, &head, NULL, 0, ending, (ff_release){0});
}

void ff_exchange_send(ff_exchange *exchange, const uv_buf_t *pieces, size_t count,
                      ff_release release) {
    count = wants_content(exchange) ? count : 0;
    size_t size = ff_total_size(pieces, count);
    bool framed = size > 0 && !exchange->head.http_1_0;
    ff_buffer length = {0};
    if (framed) {
        ff_buffer_printf(&length, "%zx\r\n", size);
    }
    exchange->sent_bytes += size;
    transmit(exchange, &length, pieces, count, framed ? "\r\n" : NULL, release);
}

void ff_exchange_end(ff_exchange *exchange) {
    if (wants_content(exchange) && !exchange->head.http_1_0) {
        transmit_text(exchange, "0\r\n\r\n");
    }
    finish(exchange);
}

void ff_exchange_abort(ff_exchange *exchange, int logged_status) {
    if (ff_exchange_is_cancelled(exchange)) {
        finish(exchange);
        return;
    }
    exchange->status = logged_status;
    ff_link_abort(exchange->link);
    destroy(exchange);
}

void ff_exchange_switch(ff_exchange *exchange) {
    ff_link *link = exchange->link;
    ff_buffer head = write_head(exchange, 101, NULL);
    transmit(exchange, &head, NULL, 0, "\r\n", (ff_release){0});
    finish(exchange);
    link->protocol->detach(link);
}
