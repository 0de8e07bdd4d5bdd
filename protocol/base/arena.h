// Memory that is released all at once. One thread at a time.
#pragma once

#include <stddef.h>

#include "protocol/base/error.h"

// Starts as {0}, or with a budget in bytes past which allocations fail.
typedef struct {
    struct ff_arena_block *blocks;
    size_t reserved;
    size_t budget;
} ff_arena;

// Zeroed and aligned for any type. NULL on overflow or exhaustion, but not for a count of 0.
void *ff_arena_array(ff_arena *arena, size_t count, size_t item_size);
void *ff_arena_copy(ff_arena *arena, const void *data, size_t size);
char *ff_arena_text(ff_arena *arena, const char *text);
char *ff_arena_printf(ff_arena *arena, const char *format, ...) FF_PRINTF(2);
// Releases everything; the arena keeps its budget and may be used again.
void ff_arena_free(ff_arena *arena);

#define FF_NEW(arena, type, count) ((type *)ff_arena_array(arena, count, sizeof(type)))
