#include "protocol/pack/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "protocol/base/utf8.h"

enum {
    ALIGNMENT = 32,
    SEND_SIZE = 1 << 18,
    // No struct is this many times larger in memory than in the directory.
    GREATEST_EXPANSION = 8,
};

typedef struct {
    char magic[8];
    uint64_t version;
} file_header;

typedef struct {
    uint64_t directory, checksum;
} file_trailer;

typedef struct {
    const void *items;
    size_t size;
} array_key;

static const file_header current_header = {"FFPACK", FF_PACK_VERSION};

bool ff_pack_stream_require(ff_pack_stream *stream, bool holds, const char *what) {
    if (!holds && !stream->failed) {
        stream->failed = true;
        ff_error_set(stream->error, FF_ERR_BAD_ASSET, "the pack has a wrong %s", what);
    }
    return !stream->failed;
}

static void require_memory(ff_pack_stream *stream, bool allocated) {
    if (!allocated && !stream->failed) {
        stream->failed = !ff_fail_memory(stream->error);
    }
}

// In pieces, so that the checksum leaves each in the cache for the kernel.
static void send_now(ff_pack_stream *stream, const uint8_t *data, size_t size) {
    while (size && !stream->failed) {
        ssize_t sent = write(stream->descriptor, data, FF_MIN(size, SEND_SIZE));
        if (sent >= 0) {
            XXH3_64bits_update(stream->checksum, data, (size_t)sent);
            data += sent;
            size -= (size_t)sent;
        } else if (errno != EINTR) {
            bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
            stream->failed = !ff_fail(stream->error, full ? FF_ERR_DISK_FULL : FF_ERR_INTERNAL,
                                      "cannot write the pack: %s", strerror(errno));
        }
    }
}

static void flush(ff_pack_stream *stream) {
    require_memory(stream, !stream->unsent.failed);
    send_now(stream, stream->unsent.data, stream->unsent.size);
    ff_buffer_truncate(&stream->unsent, 0);
}

static void send_bytes(ff_pack_stream *stream, const void *data, size_t size) {
    stream->written += size;
    if (stream->unsent.size + size > SEND_SIZE) {
        flush(stream);
    }
    if (size > SEND_SIZE) {
        send_now(stream, data, size);
    } else {
        ff_buffer_append(&stream->unsent, data, size);
    }
}

void ff_pack_stream_begin_writing(ff_pack_stream *stream, int descriptor, ff_error *error) {
    *stream = (ff_pack_stream){
        .writing = true, .error = error, .descriptor = descriptor, .checksum = XXH3_createState()};
    require_memory(stream, stream->checksum && XXH3_64bits_reset(stream->checksum) == XXH_OK);
    send_bytes(stream, &current_header, sizeof current_header);
}

void ff_pack_stream_begin_reading(ff_pack_stream *stream, ff_bytes file, ff_arena *arena,
                                  ff_error *error) {
    *stream = (ff_pack_stream){.error = error, .arena = arena};
    file_trailer trailer;
    if (!ff_pack_stream_require(stream, file.size >= sizeof current_header + sizeof trailer,
                                "size")) {
        return;
    }
    size_t end = file.size - sizeof trailer;
    memcpy(&trailer, file.data + end, sizeof trailer);
    bool current = memcmp(file.data, &current_header, sizeof current_header) == 0;
    if (ff_pack_stream_require(stream, current, "signature or version") &&
        ff_pack_stream_require(
            stream, XXH3_64bits(file.data, file.size - sizeof trailer.checksum) == trailer.checksum,
            "checksum") &&
        ff_pack_stream_require(stream, trailer.directory <= end, "directory")) {
        stream->data = (ff_bytes){file.data, trailer.directory};
        stream->unread = (ff_bytes){file.data + trailer.directory, end - trailer.directory};
    }
}

static void send_ending(ff_pack_stream *stream) {
    uint64_t directory = stream->written;
    require_memory(stream, !stream->directory.failed);
    send_bytes(stream, stream->directory.data, stream->directory.size);
    send_bytes(stream, &directory, sizeof directory);
    flush(stream);
    if (!stream->failed) {
        uint64_t checksum = XXH3_64bits_digest(stream->checksum);
        send_now(stream, (const uint8_t *)&checksum, sizeof checksum);
    }
}

bool ff_pack_stream_end(ff_pack_stream *stream) {
    if (stream->writing) {
        send_ending(stream);
    } else {
        ff_pack_stream_require(stream, stream->unread.size == 0, "directory size");
    }
    XXH3_freeState(stream->checksum);
    ff_buffer_free(&stream->unsent);
    ff_buffer_free(&stream->directory);
    ff_map_free(&stream->arrays);
    return !stream->failed;
}

static const void *take(ff_pack_stream *stream, size_t size) {
    if (!ff_pack_stream_require(stream, size <= stream->unread.size, "directory size")) {
        return NULL;
    }
    stream->unread.data += size;
    stream->unread.size -= size;
    return stream->unread.data - size;
}

void ff_pack_stream_value(ff_pack_stream *stream, void *value, size_t size) {
    if (stream->writing) {
        ff_buffer_append(&stream->directory, value, size);
        return;
    }
    const void *stored = take(stream, size);
    if (stored) {
        memcpy(value, stored, size);
    }
}

void ff_pack_stream_flag(ff_pack_stream *stream, bool *flag) {
    uint8_t byte = *flag;
    ff_pack_stream_value(stream, &byte, sizeof byte);
    if (!stream->writing) {
        *flag = byte != 0;
    }
}

void ff_pack_stream_name(ff_pack_stream *stream, const char **name) {
    if (stream->writing) {
        const char *text = *name ? *name : "";
        ff_buffer_append(&stream->directory, text, strlen(text) + 1);
    } else if (!stream->failed) {
        size_t length = strnlen((const char *)stream->unread.data, stream->unread.size);
        *name = take(stream, length + 1);
        ff_pack_stream_require(stream, *name && ff_utf8_valid_prefix(*name, length) == length,
                               "name");
    }
}

// Sets its offset. True if its bytes are to follow, and false if they have been sent before.
static bool start_array(ff_pack_stream *stream, array_key array, uint64_t *offset) {
    static const uint8_t padding[ALIGNMENT];
    *offset = (uintptr_t)ff_map_get(&stream->arrays, &array, sizeof array);
    if (*offset) {
        return false;
    }
    send_bytes(stream, padding, -stream->written % ALIGNMENT);
    *offset = stream->written;
    require_memory(stream,
                   ff_map_put(&stream->arrays, &array, sizeof array, (void *)(uintptr_t)*offset));
    return true;
}

void ff_pack_stream_array(ff_pack_stream *stream, void *items_address, uint64_t count,
                          size_t item_size) {
    array_key array;
    memcpy(&array.items, items_address, sizeof array.items);
    if (!ff_pack_stream_require(stream, !__builtin_mul_overflow(count, item_size, &array.size),
                                "count")) {
        return;
    }
    uint64_t offset = 0;
    if (stream->writing && array.items && count && start_array(stream, array, &offset)) {
        send_bytes(stream, array.items, array.size);
    }
    ff_pack_stream_value(stream, &offset, sizeof offset);
    if (!stream->writing && offset &&
        ff_pack_stream_require(stream,
                               offset % ALIGNMENT == 0 && offset <= stream->data.size &&
                                   array.size <= stream->data.size - offset,
                               "offset")) {
        array.items = stream->data.data + offset;
        memcpy(items_address, &array.items, sizeof array.items);
    }
}

void ff_pack_stream_strips(ff_pack_stream *stream, const void *rows, size_t width, size_t height) {
    enum { AT_ONCE = 16 };
    const size_t count = ff_strip_count(width);
    const size_t size = ff_strip_texels(height) * ff_texel_size(FF_TEXELS_RGBA8);
    uint64_t offset = 0;
    if (rows && start_array(stream, (array_key){rows, count * size}, &offset)) {
        void *strips = malloc(AT_ONCE * size);
        require_memory(stream, strips != NULL);
        for (size_t first = 0; strips && first < count; first += AT_ONCE) {
            const size_t taken = FF_MIN(count - first, AT_ONCE);
            ff_rows_to_strips(rows, width, height, first, taken, strips);
            send_bytes(stream, strips, taken * size);
        }
        free(strips);
    }
    ff_pack_stream_value(stream, &offset, sizeof offset);
}

void ff_pack_stream_floats(ff_pack_stream *stream, const float **items, uint64_t count) {
    ff_pack_stream_array(stream, (void *)items, count, sizeof **items);
    array_key array = {*items, count};
    if (!stream->writing && *items && !ff_map_get(&stream->arrays, &array, sizeof array)) {
        ff_pack_stream_require(stream, ff_floats_are_finite(*items, count), "number");
        require_memory(stream, ff_map_put(&stream->arrays, &array, sizeof array, stream));
    }
}

void ff_pack_stream_structs(ff_pack_stream *stream, void *items_address, size_t *count,
                            size_t item_size, void (*visit)(void *context, void *item),
                            void *context) {
    size_t stored = *count;
    ff_pack_stream_value(stream, &stored, sizeof stored);
    uint8_t *items;
    memcpy(&items, items_address, sizeof items);
    if (!stream->writing && stored &&
        ff_pack_stream_require(
            stream, stored <= stream->unread.size * GREATEST_EXPANSION / item_size, "count")) {
        items = ff_arena_array(stream->arena, stored, item_size);
        require_memory(stream, items != NULL);
        memcpy(items_address, &items, sizeof items);
        *count = items ? stored : 0;
    }
    for (size_t index = 0; index < *count && !stream->failed; index++) {
        visit(context, items + index * item_size);
    }
}

bool ff_floats_are_finite(const float *values, size_t count) {
    int finite = 1;
    for (size_t at = 0; at < count; at++) {
        finite &= fabsf(values[at]) < INFINITY;
    }
    return finite;
}
