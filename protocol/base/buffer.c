#include "protocol/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY = 16 };

bool ff_array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size) {
    size_t grown = *capacity + *capacity / 2 + SMALLEST_CAPACITY;
    if (grown < wanted) {
        grown = wanted;
    }
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, grown, item_size);
    if (!items) {
        return false;
    }
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void *ff_buffer_extend(ff_buffer *buffer, size_t size) {
    if (buffer->failed || size >= SIZE_MAX - buffer->size) {
        buffer->failed = true;
        return NULL;
    }
    size_t wanted = buffer->size + size + 1;
    if (wanted > buffer->capacity && !ff_array_grow(&buffer->data, &buffer->capacity, wanted, 1)) {
        buffer->failed = true;
        return NULL;
    }
    uint8_t *added = buffer->data + buffer->size;
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return added;
}

void ff_buffer_append(ff_buffer *buffer, const void *data, size_t size) {
    void *added = ff_buffer_extend(buffer, size);
    if (added && size) {
        memcpy(added, data, size);
    }
}

void ff_buffer_append_text(ff_buffer *buffer, const char *text) {
    ff_buffer_append(buffer, text, strlen(text));
}

void ff_buffer_printf(ff_buffer *buffer, const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    if ((size_t)length < sizeof line) {
        ff_buffer_append(buffer, line, (size_t)length);
        return;
    }
    char *added = ff_buffer_extend(buffer, (size_t)length);
    if (added) {
        va_start(arguments, format);
        vsnprintf(added, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
}

void ff_buffer_truncate(ff_buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void ff_buffer_free(ff_buffer *buffer) {
    free(buffer->data);
    *buffer = (ff_buffer){0};
}
