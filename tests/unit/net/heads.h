// Request heads from their text.
#pragma once

#include <string.h>

#include "server/net/http_reader.h"
#include "tests/unit/unit.h"

static inline ff_bytes bytes_of(const char *text) {
    return (ff_bytes){(const uint8_t *)text, strlen(text)};
}

// A GET of `target`. Each of `headers` ends with CRLF.
static inline ff_head head_of(const char *target, const char *headers) {
    ff_buffer text = {0};
    ff_buffer_printf(&text, "GET %s HTTP/1.0\r\n%s\r\n", target, headers);
    ff_bytes input = ff_buffer_bytes(&text);
    ff_http_reader reader;
    ff_error error = {0};
    ff_http_reader_init(&reader, text.size);
    ff_assert_ok(ff_http_read(&reader, &input, &error) == FF_HTTP_HEAD, error);
    ff_buffer_free(&text);
    return reader.head;
}
