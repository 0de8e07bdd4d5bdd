// The largest level of a KTX2 texture: ETC1S, UASTC, or plain pixels.
#include <libdeflate.h>
#include <stdlib.h>
#include <zstd.h>

#include "protocol/base/half.h"
#include "protocol/codec/decode/blocks.h"
#include "protocol/codec/decode/orientation.h"

enum { NOT_PACKED, BASIS_LZ, ZSTANDARD, ZLIB };

// Places in the descriptor of the data's format, and their values.
enum { MODEL_AT = 12, TRANSFER_AT = 14, FLAGS_AT = 15, CHANNEL_AT = 31, SAMPLE_SIZE = 16 };
enum { ETC1S = 163, UASTC = 166, SRGB = 2, PREMULTIPLIED = 1, ETC1S_GREEN = 4, UASTC_RRRG = 5 };

typedef struct {
    uint8_t signature[12];
    uint32_t format, type_size, width, height, depth, layers, faces, levels, packing;
    uint32_t descriptor_at, descriptor_size, values_at, values_size;
    uint64_t global_at, global_size;
    uint64_t level_at, level_size, unpacked_size; // the first entry of the index of levels
} file_header;

// Vulkan's numbers. Those for sRGB are 6 higher than those for 8 linear bits.
static const struct plain_format {
    uint32_t number, channels, sample_size;
    ff_depth depth;
} plain_formats[] = {{9, 1, 1},
                     {15, 1, 1},
                     {16, 2, 1},
                     {22, 2, 1},
                     {23, 3, 1},
                     {29, 3, 1},
                     {37, 4, 1},
                     {43, 4, 1},
                     {70, 1, 2, FF_DEPTH_16},
                     {84, 3, 2, FF_DEPTH_16},
                     {91, 4, 2, FF_DEPTH_16},
                     {90, 3, 2, FF_DEPTH_FLOAT},
                     {97, 4, 2, FF_DEPTH_FLOAT},
                     {106, 3, 4, FF_DEPTH_FLOAT},
                     {109, 4, 4, FF_DEPTH_FLOAT}};

typedef struct {
    file_header header;
    ff_bytes descriptor, values, global_data, level;
    const struct plain_format *plain; // NULL for blocks
} ktx_file;

static bool find_section(ff_bytes bytes, uint64_t offset, uint64_t size, ff_bytes *section) {
    bool within = offset <= bytes.size && size <= bytes.size - offset;
    *section = within ? (ff_bytes){bytes.data + offset, size} : (ff_bytes){0};
    return within;
}

static bool open_ktx(ff_bytes bytes, ktx_file *file, ff_error *error) {
    file_header *header = memcpy(&file->header, bytes.data, FF_MIN(bytes.size, sizeof *header));
    if (bytes.size < sizeof *header ||
        !find_section(bytes, header->descriptor_at, header->descriptor_size, &file->descriptor) ||
        !find_section(bytes, header->values_at, header->values_size, &file->values) ||
        !find_section(bytes, header->global_at, header->global_size, &file->global_data) ||
        !find_section(bytes, header->level_at, header->level_size, &file->level) ||
        file->descriptor.size <= CHANNEL_AT) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "it is damaged or cut short");
    }
    if (header->depth > 1 || header->layers > 1 || header->faces != 1) {
        return ff_fail(error, FF_ERR_UNSUPPORTED, "it is a cube map, an array or a volume");
    }
    for (size_t at = 0; at < FF_COUNT(plain_formats); at++) {
        file->plain = plain_formats[at].number == header->format ? &plain_formats[at] : file->plain;
    }
    uint8_t model = header->format ? 0 : file->descriptor.data[MODEL_AT];
    bool known = header->packing == BASIS_LZ
                     ? model == ETC1S
                     : header->packing <= ZLIB && (file->plain || model == UASTC);
    return known || ff_fail(error, FF_ERR_UNSUPPORTED,
                            "it is not ETC1S, UASTC or plain pixels: its vkFormat is %u, and its "
                            "supercompression %u",
                            header->format, header->packing);
}

static bool measure(ff_bytes bytes, ff_raster *raster, ff_error *error) {
    ktx_file file = {0};
    if (!open_ktx(bytes, &file, error)) {
        return false;
    }
    *raster = (ff_raster){file.header.width, FF_MAX(file.header.height, 1),
                          file.plain ? file.plain->depth : FF_DEPTH_8,
                          .premultiplied = file.descriptor.data[FLAGS_AT] & PREMULTIPLIED};
    return true;
}

static bool unpack(const ktx_file *file, uint8_t *data, size_t size) {
    if (file->header.packing == ZSTANDARD) {
        return ZSTD_decompress(data, size, file->level.data, file->level.size) == size;
    }
    if (file->header.packing == NOT_PACKED) {
        return file->level.size == size && memcpy(data, file->level.data, size);
    }
    struct libdeflate_decompressor *codec = libdeflate_alloc_decompressor();
    bool done = codec && libdeflate_zlib_decompress(codec, file->level.data, file->level.size, data,
                                                    size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(codec);
    return done;
}

// `at` counts samples.
static void fill_sample(const ff_raster *raster, size_t at, bool full) {
    size_t size = ff_raster_pixel_size(raster) / 4;
    if (raster->depth == FF_DEPTH_FLOAT) {
        ((float *)raster->pixels)[at] = full;
    } else {
        memset((uint8_t *)raster->pixels + at * size, full ? UINT8_MAX : 0, size);
    }
}

// One channel alone is grey.
static void copy_plain(const struct plain_format *format, const uint8_t *data,
                       const ff_raster *raster) {
    size_t size = ff_raster_pixel_size(raster) / 4;
    for (size_t at = 0; at < 4 * (size_t)raster->width * raster->height; at++) {
        size_t channel = format->channels == 1 && at % 4 < 3 ? 0 : at % 4;
        size_t from = (at / 4 * format->channels + channel) * format->sample_size;
        if (channel >= format->channels) {
            fill_sample(raster, at, channel == 3);
        } else if (size == format->sample_size) {
            memcpy((uint8_t *)raster->pixels + at * size, data + from, size);
        } else {
            ((float *)raster->pixels)[at] =
                ff_half_to_float((uint16_t)(data[from] | data[from + 1] << 8));
        }
    }
}

static bool decode_level(const ktx_file *file, const ff_raster *raster) {
    if (file->header.packing == BASIS_LZ) {
        return ff_etc1s_decode(file->global_data, FF_MAX(file->header.levels, 1), file->level,
                               raster);
    }
    size_t size = file->plain ? (size_t)raster->width * raster->height * file->plain->channels *
                                    file->plain->sample_size
                              : ff_blocks_along(raster->width) * ff_blocks_along(raster->height) *
                                    FF_UASTC_BLOCK_SIZE;
    uint8_t *data = malloc(size);
    bool done = data && unpack(file, data, size);
    if (done && file->plain) {
        copy_plain(file->plain, data, raster);
    } else if (done) {
        ff_uastc_decode(data, file->descriptor.data[TRANSFER_AT] == SRGB, raster);
    }
    free(data);
    return done;
}

// Each entry is a size, a key and a value, padded to four bytes. NULL if it is absent or short.
static const char *find_value(const ktx_file *file, const char *key, size_t length) {
    size_t key_size = strlen(key) + 1;
    uint32_t size;
    for (size_t at = 0; at + sizeof size <= file->values.size; at += ((size_t)size + 3) / 4 * 4) {
        memcpy(&size, file->values.data + at, sizeof size);
        at += sizeof size;
        if (size <= file->values.size - at && size >= key_size + length &&
            memcmp(file->values.data + at, key, key_size) == 0) {
            return (const char *)file->values.data + at + key_size;
        }
    }
    return NULL;
}

// `sources` has one of "rgba01" for each channel.
static void swizzle(const ff_raster *raster, const char *sources) {
    static const char names[4] = {'r', 'g', 'b', 'a'};
    size_t size = ff_raster_pixel_size(raster) / 4;
    for (size_t at = 0; at < 4 * (size_t)raster->width * raster->height; at += 4) {
        uint8_t *pixel = (uint8_t *)raster->pixels + at * size;
        uint8_t old[4 * sizeof(float)];
        memcpy(old, pixel, 4 * size);
        for (size_t channel = 0; channel < 4; channel++) {
            const char *name = memchr(names, sources[channel], sizeof names);
            if (name) {
                memcpy(pixel + channel * size, old + (size_t)(name - names) * size, size);
            } else {
                fill_sample(raster, at + channel, sources[channel] != '0');
            }
        }
    }
}

// `directions` is like "rd", for rows that run to the right and follow each other downwards.
static void turn_upright(const ff_raster *raster, const char *directions) {
    static const unsigned orientations[2][2] = {{1, 4}, {2, 3}};
    unsigned orientation = orientations[directions[0] == 'l'][directions[1] == 'u'];
    size_t size = ff_raster_pixel_size(raster);
    uint8_t *pixels = raster->pixels;
    for (size_t at = 0; orientation > 1 && at < (size_t)raster->width * raster->height; at++) {
        size_t other = ff_upright_place(orientation, at % raster->width, at / raster->width,
                                        raster->width, raster->height);
        uint8_t held[4 * sizeof(float)];
        if (other > at) {
            memcpy(held, pixels + at * size, size);
            memcpy(pixels + at * size, pixels + other * size, size);
            memcpy(pixels + other * size, held, size);
        }
    }
}

// Both codecs keep the second of two channels where alpha would be.
static bool has_green_in_alpha(const ktx_file *file) {
    const size_t second = CHANNEL_AT + SAMPLE_SIZE;
    return file->header.packing == BASIS_LZ
               ? file->descriptor.size > second && file->descriptor.data[second] % 16 == ETC1S_GREEN
               : !file->plain && file->descriptor.data[CHANNEL_AT] % 16 == UASTC_RRRG;
}

static bool decode(ff_bytes bytes, const ff_raster *raster, ff_error *error) {
    ktx_file file = {0};
    if (!open_ktx(bytes, &file, error) || !decode_level(&file, raster)) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "its pixels are damaged or cut short");
    }
    const char *sources = find_value(&file, "KTXswizzle", 4);
    const char *directions = find_value(&file, "KTXorientation", 2);
    if (has_green_in_alpha(&file)) {
        swizzle(raster, "ra01");
    }
    if (sources) {
        swizzle(raster, sources);
    }
    turn_upright(raster, directions ? directions : "rd");
    return true;
}

const ff_decoder ff_decoder_ktx2 = {measure, decode};
