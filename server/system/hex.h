// Lower-case hex digits: the store's ids, revisions and checksums.
#pragma once

#include "protocol/base/buffer.h"

// Writes two digits a byte, and a NUL.
void ff_hex_encode(ff_bytes bytes, char *text);
// Writes `length` random digits, an even number up to 64, and a NUL.
bool ff_hex_random(char *text, size_t length, ff_error *error);
// Whether the text's first `length` characters are digits. It may be shorter if it has a NUL.
bool ff_hex_begins(const char *text, size_t length);
