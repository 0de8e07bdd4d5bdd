// Builds URLs. Failure is the buffer's.
#pragma once

#include <cjson/cJSON.h>

#include "protocol/base/buffer.h"

// Adds "?name=text" or "&name=text" to a URL, escaped. A NULL `text` adds nothing.
void ff_append_parameter(ff_buffer *url, const char *name, const char *text);
// The same, for a number or a string.
void ff_append_value(ff_buffer *url, const char *name, const cJSON *value);
// Appends `text` with all but A-Z, a-z, 0-9 and -._~ percent-encoded.
void ff_append_escaped(ff_buffer *url, const char *text);
