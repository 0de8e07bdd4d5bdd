// Fuzzing formats that take several files. Mutating a zip would only break its checksums.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Splits the bytes at each line "--next--", zips the pieces under `names`, which end with NULL,
// and imports the zip as ff_import_once does. An empty piece is a missing file.
void ff_import_folder(const uint8_t *data, size_t size, const char *const *names);
