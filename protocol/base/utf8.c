#include "protocol/base/utf8.h"

#include <stdint.h>
#include <string.h>

#include <unistr.h>

size_t ff_utf8_valid_prefix(const char *text, size_t size) {
    const uint8_t *fault = u8_check((const uint8_t *)text, size);
    return fault ? (size_t)((const char *)fault - text) : size;
}

void ff_utf8_repair(char *text) {
    size_t size = strlen(text);
    for (size_t at = 0; (at += ff_utf8_valid_prefix(text + at, size - at)) < size;) {
        text[at] = '?';
    }
}
