#include "server/importer/context/base64.h"

#include <string.h>

ff_bytes ff_decode_base64(uint8_t *text, size_t size) {
    enum { SKIPPED = 64, WRONG = 65 };
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256];
    memset(values, WRONG, sizeof values);
    for (size_t digit = 0; digits[digit]; digit++) {
        values[(uint8_t)digits[digit]] = (uint8_t)digit;
    }
    values['-'] = values['+'];
    values['_'] = values['/'];
    values['='] = values[' '] = values['\r'] = values['\n'] = SKIPPED;
    size_t used = 0;
    uint32_t bits = 0;
    int bit_count = 0;
    for (size_t at = 0; at < size; at++) {
        uint8_t value = values[text[at]];
        if (value == WRONG) {
            return (ff_bytes){0};
        }
        if (value != SKIPPED) {
            bits = bits << 6 | value;
            bit_count += 6;
        }
        if (bit_count >= 8) {
            bit_count -= 8;
            text[used++] = (uint8_t)(bits >> bit_count);
        }
    }
    return (ff_bytes){text, used};
}
