#include "server/api/warnings.h"

#include <stdio.h>
#include <string.h>

#define HEADER "Farframe-Warning"
#define ELLIPSIS "..."

// By default nginx takes a head of 4 KiB, and Python one of 100 lines.
enum { MOST_BYTES = 3072, MOST_HEADERS = 64, MOST_VALUE_BYTES = 400 };
enum { LONGEST_CHARACTER = 4 * (sizeof "%00" - 1) };
enum { VALUE_SIZE = MOST_VALUE_BYTES + LONGEST_CHARACTER + sizeof ELLIPSIS };

// Percent-encodes all but printable ASCII. A long text is cut between two characters.
static size_t encode(const char *text, char value[VALUE_SIZE]) {
    size_t size = 0;
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        bool continues = (*at & 0xC0) == 0x80;
        if (size >= MOST_VALUE_BYTES + (continues ? LONGEST_CHARACTER - strlen("%0") : 0)) {
            memcpy(value + size, ELLIPSIS, strlen(ELLIPSIS));
            size += strlen(ELLIPSIS);
            break;
        }
        if (*at >= ' ' && *at <= '~' && *at != '%') {
            value[size++] = (char)*at;
        } else {
            size += (size_t)snprintf(value + size, sizeof "%00", "%%%02X", *at);
        }
    }
    value[size] = '\0';
    return size;
}

void ff_add_warning_headers(ff_exchange *exchange, const char *first, ff_names others) {
    size_t start = first != NULL;
    size_t total = start + others.count;
    size_t bytes = 0;
    for (size_t at = 0; at < total; at++) {
        char value[VALUE_SIZE];
        bytes +=
            strlen(HEADER ": \r\n") + encode(at < start ? first : others.items[at - start], value);
        if (bytes > MOST_BYTES || at == MOST_HEADERS) {
            ff_exchange_header(exchange, HEADER,
                               "%zu more warnings do not fit here; ask for frames to get them",
                               total - at);
            return;
        }
        ff_exchange_header(exchange, HEADER, "%s", value);
    }
}

void ff_add_view_warning_headers(ff_exchange *exchange, const ff_piece *piece) {
    ff_add_warning_headers(exchange, piece->warning,
                           piece->report ? piece->report->warnings : (ff_names){0});
}
