// The wording of errors about a value. Each function fills the reader's error and returns false.
#pragma once

#include "protocol/fields/type.h"

// "`width` must be a whole number of at least 1, not -3".
bool ff_complain(ff_reader *reader, const ff_type *type, const cJSON *json);
// A member that `type` lacks; names the nearest field.
bool ff_complain_unknown(ff_reader *reader, const ff_type *type, const char *key);

// Finds the most similar name. Starts as {.wanted = name}; offer it every candidate.
typedef struct {
    const char *wanted;
    const char *best;
    size_t distance;
} ff_nearest;

void ff_nearest_offer(ff_nearest *nearest, const char *candidate);
