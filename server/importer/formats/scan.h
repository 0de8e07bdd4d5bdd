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

static inline ff_bytes ff_scan_text(const char *text) {
    return (ff_bytes){(const uint8_t *)text, strlen(text)};
}

ff_bytes ff_scan_skip_bom(ff_bytes text);
ff_bytes ff_scan_trim(ff_bytes text);
ff_bytes ff_scan_trim_end(ff_bytes text);

// Without its ending, which is LF, CRLF or CR.
ff_bytes ff_scan_line(ff_bytes *rest);
// Empty at the end of the text.
ff_bytes ff_scan_word(ff_bytes *rest);
// Ignores letter case.
bool ff_scan_equals(ff_bytes word, const char *text);
// Whether `word` is one of `words`, which spaces separate. Ignores letter case.
bool ff_scan_is_among(ff_bytes word, const char *words);
// Whether `text` occurs within the first `reach` bytes.
bool ff_scan_holds(ff_bytes content, size_t reach, const char *text);
// False unless the whole word is a number; "nan" and "inf" are.
bool ff_scan_number(ff_bytes word, double *number);
// Also takes the decimal comma that exporters write in some locales.
bool ff_scan_loose_number(ff_bytes word, double *number);
