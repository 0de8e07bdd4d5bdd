// OpenEXR scan lines with ZIP compression. libdeflate's fastest level is many times quicker than
// the zlib setting that EXR libraries use.
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/codec/encode/encode.h"

enum { FASTEST_LEVEL = 1, BLOCK_ROWS = 16, SAMPLE_SIZE = 4 };
enum { MAGIC = 20000630, VERSION = 2, TYPE_UINT = 0, TYPE_FLOAT = 2, ZIP_COMPRESSION = 3 };

static void write_name(ff_buffer *out, const char *name) {
    ff_buffer_append(out, name, strlen(name) + 1);
}

static void write_attribute(ff_buffer *out, const char *name, const char *type, const void *value,
                            uint32_t size) {
    write_name(out, name);
    write_name(out, type);
    ff_buffer_append(out, &size, sizeof size);
    ff_buffer_append(out, value, size);
}

// EXR keeps channels in alphabetical order, which is RGBA backwards.
static void write_channels(const ff_plane *plane, ff_buffer *out) {
    enum { NAME_SIZE = 2, ENTRY_SIZE = NAME_SIZE + 4 * sizeof(uint32_t), MOST_CHANNELS = 4 };
    const uint32_t layout[4] = {plane->type == FF_FLOAT32 ? TYPE_FLOAT : TYPE_UINT, 0, 1, 1};
    uint8_t list[MOST_CHANNELS * ENTRY_SIZE + 1] = {0};
    for (uint32_t i = 0; i < plane->channels; i++) {
        list[i * ENTRY_SIZE] = plane->channels == 1 ? 'Y' : "RGBA"[plane->channels - 1 - i];
        memcpy(list + i * ENTRY_SIZE + NAME_SIZE, layout, sizeof layout);
    }
    write_attribute(out, "channels", "chlist", list, plane->channels * ENTRY_SIZE + 1);
}

static void write_header(const ff_plane *plane, ff_buffer *out) {
    const uint32_t start[] = {MAGIC, VERSION};
    const uint32_t window[] = {0, 0, plane->width - 1, plane->height - 1};
    const float centre[] = {0, 0};
    const float one = 1;
    ff_buffer_append(out, start, sizeof start);
    write_channels(plane, out);
    write_attribute(out, "compression", "compression", &(uint8_t){ZIP_COMPRESSION}, 1);
    write_attribute(out, "dataWindow", "box2i", window, sizeof window);
    write_attribute(out, "displayWindow", "box2i", window, sizeof window);
    write_attribute(out, "lineOrder", "lineOrder", &(uint8_t){0}, 1);
    write_attribute(out, "pixelAspectRatio", "float", &one, sizeof one);
    write_attribute(out, "screenWindowCenter", "v2f", centre, sizeof centre);
    write_attribute(out, "screenWindowWidth", "float", &one, sizeof one);
    write_name(out, "");
}

// Each row holds one whole channel after another.
static void separate_channels(const ff_plane *plane, uint32_t top, uint32_t rows, uint8_t *to) {
    size_t pixel_size = (size_t)plane->channels * SAMPLE_SIZE;
    for (size_t y = top; y < top + rows; y++) {
        const uint8_t *row = (const uint8_t *)plane->samples + y * plane->width * pixel_size;
        for (size_t channel = plane->channels; channel-- > 0;) {
            for (size_t x = 0; x < plane->width; x++, to += SAMPLE_SIZE) {
                memcpy(to, row + x * pixel_size + channel * SAMPLE_SIZE, SAMPLE_SIZE);
            }
        }
    }
}

// The even bytes and then the odd ones, each as its difference from the one before, plus 128.
static void predict(const uint8_t *from, size_t size, uint8_t *to) {
    enum { BIAS = 128 };
    uint8_t before = BIAS;
    for (size_t first = 0; first < 2; first++) {
        for (size_t i = first; i < size; i += 2) {
            *to++ = (uint8_t)(from[i] - before + BIAS);
            before = from[i];
        }
    }
}

// A block that compression does not shrink is stored as it is.
static void write_block(const ff_plane *plane, uint32_t top, struct libdeflate_compressor *packer,
                        uint8_t *scratch, ff_buffer *out) {
    uint32_t rows = FF_MIN(plane->height - top, (uint32_t)BLOCK_ROWS);
    size_t size = ff_plane_size(plane) / plane->height * rows;
    uint8_t *predicted = scratch + size;
    uint8_t *packed = predicted + size;
    separate_channels(plane, top, rows, scratch);
    predict(scratch, size, predicted);
    size_t packed_size = libdeflate_zlib_compress(packer, predicted, size, packed, size - 1);
    const uint32_t head[] = {top, (uint32_t)(packed_size ? packed_size : size)};
    ff_buffer_append(out, head, sizeof head);
    ff_buffer_append(out, packed_size ? packed : scratch, head[1]);
}

bool ff_encode_exr(const ff_plane *plane, ff_buffer *out, ff_error *error) {
    uint8_t *scratch = malloc(ff_plane_size(plane) / plane->height * BLOCK_ROWS * 3);
    struct libdeflate_compressor *packer = libdeflate_alloc_compressor(FASTEST_LEVEL);
    size_t start = out->size;
    write_header(plane, out);
    size_t table = out->size;
    uint32_t blocks = (plane->height + BLOCK_ROWS - 1) / BLOCK_ROWS;
    bool ready = scratch && packer && ff_buffer_extend(out, blocks * sizeof(uint64_t));
    for (uint32_t block = 0; ready && block < blocks; block++) {
        uint64_t offset = out->size - start;
        memcpy(out->data + table + block * sizeof offset, &offset, sizeof offset);
        write_block(plane, block * BLOCK_ROWS, packer, scratch, out);
    }
    libdeflate_free_compressor(packer);
    free(scratch);
    return (ready && !out->failed) || ff_fail_memory(error);
}
