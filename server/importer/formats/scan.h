// Reading lines, words and numbers from text that has no final NUL. Each function that takes
// `rest` moves it past what was read.
#pragma once

#include <string.h>

#include "protocol/base/buffer.h"

// The arguments for "%.*s", cut to a length that suits a message.
#define FF_SHOW(text) (int)((text).size < 60 ? (text).size : 60), (const char *)(text).data

static inline ff_bytes ff_scan_skip(ff_bytes text, size_t size) {
    return (ff_bytes){text.data + size, text.size - size};
}

ff_bytes ff_scan_skip_bom(ff_bytes text);
ff_bytes ff_scan_trim(ff_bytes text);

// Without its ending, which is LF, CRLF or CR.
ff_bytes ff_scan_line(ff_bytes *rest);
// Empty at the end of the text.
ff_bytes ff_scan_word(ff_bytes *rest);
// Ignores letter case.
bool ff_scan_equals(ff_bytes word, const char *text);
// False unless the whole word is a number; "nan" and "inf" are.
bool ff_scan_number(ff_bytes word, double *number);
