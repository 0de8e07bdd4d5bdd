// Flattens any struct, given a list of where its pointers are.
#pragma once

#include "protocol/base/buffer.h"

typedef struct ff_layout ff_layout;

typedef enum {
    FF_LINK_TEXT, // NUL-terminated
    FF_LINK_ONE,
    FF_LINK_LIST, // an FF_LIST
    FF_LINK_HELD  // no pointer: `count` structs held in place, which have pointers of their own
} ff_link_kind;

typedef struct {
    ff_link_kind kind;
    size_t offset;
    const ff_layout *target;
    size_t count;
} ff_link;

struct ff_layout {
    size_t size;
    const ff_link *links;
    size_t link_count;
};

void ff_flat_write(ff_buffer *buffer, const ff_layout *layout, const void *value);
// One block for free(), with the struct at its start.
void *ff_flat_read(ff_bytes record, const ff_layout *layout, ff_error *error);
