// The pack file, and one set of operations that both writes and reads it. Private to ff_pack.
//
//     "FFPACK" 0 0, uint64 version | arrays, each aligned to 32 | directory |
//     uint64 offset of the directory | uint64 XXH3 of all that precedes
//
// The directory holds the structs' members one after another, with no padding. An array appears
// in it as its offset in the file, or 0 if it is absent. Numbers are little-endian.
#pragma once

#include <xxhash.h>

#include "protocol/base/map.h"
#include "protocol/pack.h"

// Failure is sticky: after it operations do nothing, and what was to be read stays zero.
typedef struct {
    bool writing;
    bool failed;
    ff_error *error;
    ff_map arrays; // those written, or those found finite: each is handled once

    int descriptor;
    uint64_t written;
    XXH3_state_t *checksum;
    ff_buffer unsent, directory;

    ff_arena *arena;
    ff_bytes data;   // the file up to its directory
    ff_bytes unread; // of the directory
} ff_pack_stream;

// Each begin needs its end, which returns whether all went well.
void ff_pack_stream_begin_writing(ff_pack_stream *stream, int descriptor, ff_error *error);
void ff_pack_stream_begin_reading(ff_pack_stream *stream, ff_bytes file, ff_arena *arena,
                                  ff_error *error);
bool ff_pack_stream_end(ff_pack_stream *stream);

// Fails unless `holds`. Returns whether the stream is still sound.
bool ff_pack_stream_require(ff_pack_stream *stream, bool holds, const char *what);

// When writing, these read what their arguments point to; when reading, they set it.
void ff_pack_stream_value(ff_pack_stream *stream, void *value, size_t size);
void ff_pack_stream_flag(ff_pack_stream *stream, bool *flag);
void ff_pack_stream_name(ff_pack_stream *stream, const char **name);
// Plain data, which is left in the file. `items_address` points to the pointer, which may be NULL.
void ff_pack_stream_array(ff_pack_stream *stream, void *items_address, uint64_t count,
                          size_t item_size);
// The same for floats, which must be finite.
void ff_pack_stream_floats(ff_pack_stream *stream, const float **items, uint64_t count);
// Only for writing: an array of strips, made from a level of 8-bit texels in packed rows.
void ff_pack_stream_strips(ff_pack_stream *stream, const void *rows, size_t width, size_t height);
// Structs, which `visit` describes; they are rebuilt in the arena.
void ff_pack_stream_structs(ff_pack_stream *stream, void *items_address, size_t *count,
                            size_t item_size, void (*visit)(void *context, void *item),
                            void *context);
