// UTF-8 validity, for text that goes into JSON and WebSocket messages.
#pragma once

#include <stddef.h>

// The length of the longest prefix that is well-formed UTF-8; `size` if all of it is.
size_t ff_utf8_valid_prefix(const char *text, size_t size);

// Replaces each ill-formed byte of a NUL-terminated string with '?'.
void ff_utf8_repair(char *text);
