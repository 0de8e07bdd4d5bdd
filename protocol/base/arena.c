#include "protocol/base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __has_feature
#define __has_feature(name) 0
#endif

// Blocks grow with the arena, so that the many arenas of a large scene stay small.
enum { SMALLEST_BLOCK = 256, LARGEST_SHARED_BLOCK = 256 * 1024 };

struct ff_arena_block {
    struct ff_arena_block *next;
    size_t used;
    size_t size;
    alignas(max_align_t) uint8_t data[];
};

static size_t shared_block_size(const ff_arena *arena) {
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
    (void)arena;
    return 0; // a block per allocation lets the sanitizer see overruns
#else
    size_t size = SMALLEST_BLOCK + arena->reserved / 2;
    return size < LARGEST_SHARED_BLOCK ? size : LARGEST_SHARED_BLOCK;
#endif
}

static struct ff_arena_block *add_block(ff_arena *arena, size_t wanted) {
    size_t shared = shared_block_size(arena);
    size_t size = wanted > shared ? wanted : shared;
    if (arena->budget && size > arena->budget - arena->reserved) {
        return NULL;
    }
    struct ff_arena_block *block = calloc(1, sizeof *block + size);
    if (!block) {
        return NULL;
    }
    block->size = size;
    arena->reserved += size;
    // A block that one allocation fills goes behind the one that still has room.
    struct ff_arena_block **link =
        arena->blocks && wanted > shared ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block;
}

void *ff_arena_array(ff_arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        return NULL;
    }
    struct ff_arena_block *block = arena->blocks;
    size_t start = block ? (block->used + alignof(max_align_t) - 1) & -alignof(max_align_t) : 0;
    if (!block || start + size > block->size) {
        block = add_block(arena, size);
        start = 0;
    }
    if (!block) {
        return NULL;
    }
    block->used = start + size;
    return block->data + start;
}

void *ff_arena_copy(ff_arena *arena, const void *data, size_t size) {
    void *copy = ff_arena_array(arena, size, 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *ff_arena_text(ff_arena *arena, const char *text) {
    return ff_arena_copy(arena, text, strlen(text) + 1);
}

char *ff_arena_printf(ff_arena *arena, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        return NULL;
    }
    char *copy = ff_arena_text(arena, text);
    free(text);
    return copy;
}

void ff_arena_free(ff_arena *arena) {
    while (arena->blocks) {
        struct ff_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->reserved = 0;
}
