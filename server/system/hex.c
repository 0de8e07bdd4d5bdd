#include "server/system/hex.h"

#include <unistd.h>

#include "server/system/io.h"

enum { MOST_RANDOM_BYTES = 32 };

void ff_hex_encode(ff_bytes bytes, char *text) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        *text++ = digits[bytes.data[i] >> 4];
        *text++ = digits[bytes.data[i] & 15];
    }
    *text = '\0';
}

bool ff_hex_random(char *text, size_t length, ff_error *error) {
    uint8_t bytes[MOST_RANDOM_BYTES];
    if (getentropy(bytes, length / 2) != 0) {
        return ff_fail_errno(error, "cannot get random bytes");
    }
    ff_hex_encode((ff_bytes){bytes, length / 2}, text);
    return true;
}

bool ff_hex_begins(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if ((text[i] < '0' || text[i] > '9') && (text[i] < 'a' || text[i] > 'f')) {
            return false;
        }
    }
    return true;
}
