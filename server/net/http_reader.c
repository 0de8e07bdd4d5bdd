#include "server/net/http_reader.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "protocol/base/maths.h"

static int on_text(llhttp_t *parser, const char *text, size_t size) {
    ff_http_reader *reader = parser->data;
    if (reader->stage != FF_READING_BODY) { // trailers are dropped
        ff_buffer_append(&reader->head.text, text, size);
    }
    return HPE_OK;
}

static int on_text_end(llhttp_t *parser) {
    return on_text(parser, "", 1);
}

static int on_target_end(llhttp_t *parser) {
    ((ff_http_reader *)parser->data)->stage = FF_READING_HEADERS;
    return on_text_end(parser);
}

static int pause_with(llhttp_t *parser, ff_http_event event) {
    ((ff_http_reader *)parser->data)->event = event;
    return HPE_PAUSED;
}

static int on_head_end(llhttp_t *parser) {
    return pause_with(parser, FF_HTTP_HEAD);
}

static int on_body(llhttp_t *parser, const char *data, size_t size) {
    ((ff_http_reader *)parser->data)->chunk = (ff_bytes){(const uint8_t *)data, size};
    return size > 0 ? pause_with(parser, FF_HTTP_BODY) : HPE_OK;
}

static int on_message_end(llhttp_t *parser) {
    return pause_with(parser, FF_HTTP_END);
}

static const llhttp_settings_t CALLBACKS = {
    .on_url = on_text,
    .on_url_complete = on_target_end,
    .on_header_field = on_text,
    .on_header_field_complete = on_text_end,
    .on_header_value = on_text,
    .on_header_value_complete = on_text_end,
    .on_headers_complete = on_head_end,
    .on_body = on_body,
    .on_message_complete = on_message_end,
};

void ff_http_reader_init(ff_http_reader *reader, size_t head_limit) {
    *reader = (ff_http_reader){.head_limit = head_limit};
    llhttp_init(&reader->parser, HTTP_REQUEST, &CALLBACKS);
    reader->parser.data = reader;
}

void ff_http_reader_free(ff_http_reader *reader) {
    ff_head_free(&reader->head);
}

static size_t count_headers(const ff_head *head, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < head->headers.count; i++) {
        count += strcasecmp(head->headers.items[i].name, name) == 0;
    }
    return count;
}

// Refuses whatever a proxy in front might frame or route otherwise than we do.
static bool check_framing(const ff_head *head, ff_error *error) {
    size_t hosts = count_headers(head, "Host");
    if (hosts > 1 || (hosts == 0 && !head->http_1_0)) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "a request needs exactly one Host header");
    }
    const char *coding = ff_head_header(head, "Transfer-Encoding");
    if (!coding) {
        return true;
    }
    if (ff_head_header(head, "Content-Length")) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "Content-Length conflicts with Transfer-Encoding");
    }
    if (!head->chunked || head->http_1_0 || strcasecmp(coding, "chunked") != 0 ||
        count_headers(head, "Transfer-Encoding") > 1) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "the only Transfer-Encoding is one \"chunked\", in HTTP/1.1");
    }
    return true;
}

static bool finish_head(ff_http_reader *reader, ff_error *error) {
    const llhttp_t *parser = &reader->parser;
    ff_head *head = &reader->head;
    reader->stage = FF_READING_BODY;
    if (parser->http_major != 1) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "only HTTP/1.0 and HTTP/1.1 are spoken here");
    }
    if (head->text.failed) {
        return ff_fail_memory(error);
    }
    if (!ff_head_split(head, error)) {
        return false;
    }
    head->method = llhttp_method_name((llhttp_method_t)parser->method);
    head->http_1_0 = parser->http_minor == 0;
    head->chunked = parser->flags & F_CHUNKED;
    head->content_length = head->chunked ? 0 : parser->content_length;
    head->keep_alive = !head->http_1_0 && llhttp_should_keep_alive(parser);
    head->expects_continue = !head->http_1_0 && ff_head_lists(head, "Expect", "100-continue");
    return check_framing(head, error);
}

// The bytes up to the line's end, or those before one that is not ASCII.
static size_t plain_target_bytes(const char *text, size_t size) {
    size_t plain = 0;
    while (plain < size && (unsigned char)text[plain] < 0x80 && text[plain++] != '\n') {
    }
    return plain;
}

// Feeds the parser once and advances the input.
static llhttp_errno_t feed(ff_http_reader *reader, ff_bytes *input) {
    const char *text = input->size > 0 ? (const char *)input->data : "";
    size_t size = input->size;
    if (reader->stage != FF_READING_BODY) {
        size = FF_MIN(size, reader->head_limit + 1 - reader->framing_bytes);
    }
    size_t used = reader->stage == FF_READING_TARGET ? plain_target_bytes(text, size) : size;
    llhttp_errno_t status;
    if (used == 0 && size > 0) {
        // curl sends "?name=café.glb" as it was typed, which llhttp would refuse.
        char escape[sizeof "%FF"];
        snprintf(escape, sizeof escape, "%%%02X", (unsigned char)*text);
        status = llhttp_execute(&reader->parser, escape, strlen(escape));
        used = 1;
    } else {
        status = llhttp_execute(&reader->parser, text, used);
        if (status == HPE_PAUSED) {
            used = (size_t)(llhttp_get_error_pos(&reader->parser) - text);
            llhttp_resume(&reader->parser);
        }
    }
    *input = (ff_bytes){(const uint8_t *)text + used, input->size - used};
    reader->framing_bytes += used - reader->chunk.size;
    return status;
}

ff_http_event ff_http_read(ff_http_reader *reader, ff_bytes *input, ff_error *error) {
    reader->event = FF_HTTP_NEED_MORE;
    reader->chunk = (ff_bytes){0};
    do {
        llhttp_errno_t status = feed(reader, input);
        if (status != HPE_OK && status != HPE_PAUSED) {
            ff_error_set(error, FF_ERR_BAD_REQUEST, "malformed HTTP: %s",
                         llhttp_get_error_reason(&reader->parser));
            return FF_HTTP_ERROR;
        }
        if (reader->framing_bytes > reader->head_limit) {
            ff_error_set(error, FF_ERR_HEAD_TOO_LARGE,
                         "the URL and headers have more than %zu bytes (--max-head-bytes)",
                         reader->head_limit);
            return FF_HTTP_ERROR;
        }
    } while (reader->event == FF_HTTP_NEED_MORE && input->size > 0);

    ff_http_event event = reader->event;
    if (event != FF_HTTP_NEED_MORE) {
        reader->framing_bytes = 0;
    }
    if (event == FF_HTTP_END) {
        ff_http_reader_free(reader);
        ff_http_reader_init(reader, reader->head_limit);
    }
    return event == FF_HTTP_HEAD && !finish_head(reader, error) ? FF_HTTP_ERROR : event;
}
