// The memory that a worker draws into: the daemon's blocks, and what one client has lent.
#pragma once

#include <sys/types.h>

#include "protocol/base/buffer.h"

typedef struct {
    uint8_t *memory; // NULL if there is none
    size_t size;
    ino_t file;
} ff_mapping;

// Starts as {0}.
typedef struct {
    FF_ARRAY(ff_mapping) blocks;
    ff_mapping lent;
} ff_mappings;

// These two close the descriptor.
bool ff_mappings_add_block(ff_mappings *mappings, uint32_t id, int descriptor, ff_error *error);
// Memory that is lent again stays mapped, so its pages take no new faults.
bool ff_mappings_lend(ff_mappings *mappings, int descriptor, ff_error *error);

// NULL unless that block is mapped.
ff_mapping *ff_mappings_find_block(const ff_mappings *mappings, uint32_t id);
// Tolerates NULL.
void ff_mapping_drop(ff_mapping *mapping);
void ff_mappings_free(ff_mappings *mappings);
