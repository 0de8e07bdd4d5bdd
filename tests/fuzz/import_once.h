// A whole import, in this process and unconfined, for the fuzz targets of the file formats.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Imports the bytes as an upload of that name, under small limits. Aborts if a refusal has no
// proper message, or if an accepted file gives a pack that a worker would not open.
void ff_import_once(const uint8_t *data, size_t size, const char *name);
