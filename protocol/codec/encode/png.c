// PNG with the Up filter and libdeflate's fastest level: many times quicker than libpng's defaults.
#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/codec/encode/encode.h"

enum { FILTER_UP = 2, FASTEST_LEVEL = 1, CHUNK_HEAD = 8, HEADER_SIZE = 13 };

static void store_big_endian(uint8_t *to, uint32_t value) {
    uint32_t swapped = htobe32(value);
    memcpy(to, &swapped, sizeof swapped);
}

// Closes the chunk that was begun at `start`.
static void end_chunk(ff_buffer *out, size_t start) {
    uint8_t *checksum = ff_buffer_extend(out, sizeof(uint32_t));
    if (checksum) {
        uint8_t *chunk = out->data + start;
        size_t size = (size_t)(checksum - chunk) - CHUNK_HEAD;
        store_big_endian(chunk, (uint32_t)size);
        store_big_endian(checksum, libdeflate_crc32(0, chunk + 4, size + 4));
    }
}

static size_t begin_chunk(ff_buffer *out, const char *type) {
    size_t start = out->size;
    ff_buffer_extend(out, sizeof(uint32_t));
    ff_buffer_append_text(out, type);
    return start;
}

static void write_header(const ff_plane *plane, ff_buffer *out) {
    static const uint8_t color_types[] = {[1] = 0, [2] = 4, [3] = 2, [4] = 6};
    uint8_t header[HEADER_SIZE] = {0};
    store_big_endian(header, plane->width);
    store_big_endian(header + 4, plane->height);
    header[8] = (uint8_t)(8 * ff_sample_size(plane->type));
    header[9] = color_types[plane->channels];

    ff_buffer_append_text(out, "\x89PNG\r\n\x1a\n");
    size_t start = begin_chunk(out, "IHDR");
    ff_buffer_append(out, header, sizeof header);
    end_chunk(out, start);
}

static void subtract_rows(uint8_t *to, const uint8_t *row, const uint8_t *above, size_t size) {
    typedef uint8_t block __attribute__((vector_size(16), aligned(1), may_alias));
    size_t i = 0;
    for (; i + sizeof(block) <= size; i += sizeof(block)) {
        *(block *)(to + i) = *(const block *)(row + i) - *(const block *)(above + i);
    }
    for (; i < size; i++) {
        to[i] = (uint8_t)(row[i] - above[i]);
    }
}

static void filter_rows(const ff_plane *plane, size_t stride, uint8_t *to) {
    const uint8_t *row = plane->samples;
    for (uint32_t y = 0; y < plane->height; y++, row += stride, to += stride) {
        *to++ = FILTER_UP;
        if (y == 0) {
            memcpy(to, row, stride);
        } else {
            subtract_rows(to, row, row - stride, stride);
        }
        for (size_t i = 0; plane->type == FF_UINT16 && i < stride; i += 2) {
            uint8_t low = to[i];
            to[i] = to[i + 1];
            to[i + 1] = low;
        }
    }
}

static void write_pixels(struct libdeflate_compressor *compressor, ff_bytes rows, ff_buffer *out) {
    size_t start = begin_chunk(out, "IDAT");
    size_t bound = libdeflate_zlib_compress_bound(compressor, rows.size);
    uint8_t *room = ff_buffer_extend(out, bound);
    if (room) {
        size_t size = libdeflate_zlib_compress(compressor, rows.data, rows.size, room, bound);
        ff_buffer_truncate(out, start + CHUNK_HEAD + size);
        end_chunk(out, start);
    }
}

bool ff_encode_png(const ff_plane *plane, ff_buffer *out, ff_error *error) {
    size_t stride = (size_t)plane->width * plane->channels * ff_sample_size(plane->type);
    size_t size = (stride + 1) * plane->height;
    uint8_t *rows = malloc(size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(FASTEST_LEVEL);
    bool ready = rows && compressor;
    if (ready) {
        filter_rows(plane, stride, rows);
        write_header(plane, out);
        write_pixels(compressor, (ff_bytes){rows, size}, out);
        end_chunk(out, begin_chunk(out, "IEND"));
    }
    libdeflate_free_compressor(compressor);
    free(rows);
    return (ready && !out->failed) || ff_fail_memory(error);
}
