// A whole import, in this process and unconfined, for the fuzz targets of the file formats.
#pragma once

#include "protocol/base/buffer.h"

// Imports the bytes as an upload of that name, under small limits. Aborts if a refusal has no
// proper message, or if an accepted file gives a pack that a worker would not open.
void ff_import_once(const uint8_t *data, size_t size, const char *name);
// The same for a file that must be accepted. Appends its pack.
void ff_import_to_pack(ff_bytes file, const char *name, ff_buffer *pack);
