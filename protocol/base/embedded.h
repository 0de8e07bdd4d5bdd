// Files built into a program by CMake's ff_embed.
#pragma once

#include <string.h>

#include "protocol/base/buffer.h"

// A table ends with a NULL name. Each file is aligned to 16 and followed by a NUL.
typedef struct {
    const char *name;
    ff_bytes bytes;
} ff_embedded;

static inline const ff_embedded *ff_embedded_find(const ff_embedded *table, const char *name) {
    for (; table->name; table++) {
        if (strcmp(table->name, name) == 0) {
            return table;
        }
    }
    return NULL;
}
