// Borrowed bytes, growable bytes and growable arrays.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/base/error.h"

#define FF_COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const uint8_t *data;
    size_t size;
} ff_bytes;

// Starts as {0}. Failure is sticky: append freely, then check `failed` once.
// Once anything has been appended, a NUL follows the content.
typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
} ff_buffer;

// Adds `size` uninitialised bytes and returns them; NULL on failure.
void *ff_buffer_extend(ff_buffer *buffer, size_t size);
void ff_buffer_append(ff_buffer *buffer, const void *data, size_t size);
void ff_buffer_append_text(ff_buffer *buffer, const char *text);
void ff_buffer_printf(ff_buffer *buffer, const char *format, ...) FF_PRINTF(2);
// Keeps the first `size` bytes and the memory.
void ff_buffer_truncate(ff_buffer *buffer, size_t size);
void ff_buffer_free(ff_buffer *buffer);

static inline ff_bytes ff_buffer_bytes(const ff_buffer *buffer) {
    return (ff_bytes){buffer->data, buffer->size};
}

// A growable array that starts as {0} and is released with free(array.items).
#define FF_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

// Makes room for `wanted` items in all. False, with the array unchanged, if there is no memory.
#define ff_array_reserve(array, wanted)                                                            \
    ((wanted) <= (array)->capacity ||                                                              \
     ff_array_grow(&(array)->items, &(array)->capacity, (wanted), sizeof *(array)->items))

// Adds one uninitialised item and returns its address; NULL if there is no memory.
#define ff_array_push(array)                                                                       \
    (ff_array_reserve(array, (array)->count + 1) ? &(array)->items[(array)->count++] : NULL)

bool ff_array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size);
