// Niantic's SPZ: a header, and then each kind of value for all splats. Up to version 3 the whole
// file is gzipped. In version 4 the header is plain, and each kind is a Zstandard frame.
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "protocol/base/half.h"
#include "server/importer/formats/formats.h"
#include "server/importer/formats/splats/cloud.h"

enum { FRAMED_VERSION = 4, FRAMED_HEADER_SIZE = 32, FRAME_ENTRY_SIZE = 16 };
enum { MOST_DEGREE = 4, POSITION_BITS = 24 };
enum { ANTIALIASED = 1, HAS_EXTENSIONS = 2 };
enum { POSITIONS, OPACITIES, COLORS, SIZES, ROTATIONS, HARMONICS, KINDS };

static const char MAGIC[4] = {'N', 'G', 'S', 'P'};

typedef struct {
    char magic[4];
    uint32_t version, count;
    uint8_t degree, fraction_bits, flags, frames;
} spz_header;

typedef struct {
    spz_header header;
    size_t widths[KINDS]; // bytes a splat
    const uint8_t *values[KINDS];
} spz;

// Fills `out` with the start of a gzip file. With `to_end`, all the rest must be sound too.
static bool gunzip(ff_bytes packed, uint8_t *out, size_t size, bool to_end) {
    enum { GZIP_WINDOW = 16 + MAX_WBITS, STEP = 1 << 30 };
    z_stream stream = {.next_in = packed.data};
    uint8_t skipped[4096];
    int state = inflateInit2(&stream, GZIP_WINDOW);
    while (state == Z_OK && (to_end || stream.total_out < size)) {
        const bool filling = stream.total_out < size;
        stream.avail_in = (uInt)FF_MIN(packed.size - stream.total_in, STEP);
        stream.next_out = filling ? out + stream.total_out : skipped;
        stream.avail_out = (uInt)(filling ? FF_MIN(size - stream.total_out, STEP) : sizeof skipped);
        state = inflate(&stream, Z_NO_FLUSH);
    }
    const bool filled = stream.total_out >= size && (!to_end || state == Z_STREAM_END);
    inflateEnd(&stream);
    return filled;
}

static bool is_plain(ff_bytes content) {
    return content.size >= FRAMED_HEADER_SIZE && memcmp(content.data, MAGIC, sizeof MAGIC) == 0;
}

static bool read_header(ff_bytes content, spz_header *header) {
    if (is_plain(content)) {
        memcpy(header, content.data, sizeof *header);
        return true;
    }
    return gunzip(content, (uint8_t *)header, sizeof *header, false) &&
           memcmp(header->magic, MAGIC, sizeof MAGIC) == 0;
}

static bool recognises(ff_bytes content) {
    return read_header(content, &(spz_header){0});
}

static bool unpack_frames(ff_bytes content, const spz_header *header, uint8_t *out, size_t size) {
    uint32_t table;
    memcpy(&table, content.data + sizeof *header, sizeof table);
    const size_t start = table + (size_t)header->frames * FRAME_ENTRY_SIZE;
    return start <= content.size &&
           ZSTD_decompress(out, size, content.data + start, content.size - start) == size;
}

static double read_coordinate(const spz *file, const uint8_t *bytes, size_t axis) {
    if (file->header.version == 1) {
        return ff_half_to_float((uint16_t)(bytes[2 * axis] | bytes[2 * axis + 1] << 8));
    }
    bytes += 3 * axis;
    return ldexp(bytes[0] + 256 * bytes[1] + 65536 * (int8_t)bytes[2], -file->header.fraction_bits);
}

// One part is left out, and is not negative. Up to version 2 that is w. Later it is the largest,
// whose index takes two bits, and each of the others has a sign and nine bits.
static void read_rotation(const spz *file, const uint8_t *bytes, double rotation[4]) {
    uint32_t bits = 0;
    memcpy(&bits, bytes, file->widths[ROTATIONS]);
    const bool older = file->header.version < 3;
    const int absent = older ? 3 : (int)(bits >> 30);
    double rest = 1;
    for (int at = 3; at >= 0; at--) {
        if (at != absent) {
            rotation[at] = older ? bytes[at] / 127.5 - 1
                                 : (bits & 511) * (bits & 512 ? -M_SQRT1_2 : M_SQRT1_2) / 511;
            rest -= rotation[at] * rotation[at];
            bits >>= 10;
        }
    }
    rotation[absent] = sqrt(fmax(rest, 0));
}

static bool read_one(void *context, size_t index, ff_read_splat *splat) {
    const double color_range = 1 / 0.15; // of the first coefficient
    const spz *file = context;
    const uint8_t *own[KINDS];
    for (int kind = 0; kind < KINDS; kind++) {
        own[kind] = file->values[kind] + index * file->widths[kind];
    }
    splat->opacity = *own[OPACITIES] / 255.0;
    read_rotation(file, own[ROTATIONS], splat->rotation);
    for (size_t at = 0; at < 3; at++) {
        splat->centre.at[at] = read_coordinate(file, own[POSITIONS], at);
        splat->size[at] = exp(own[SIZES][at] / 16.0 - 10);
        splat->colors[0][at] =
            0.5 + FF_MEAN_HARMONIC * color_range * (own[COLORS][at] / 255.0 - 0.5);
    }
    for (size_t at = 0; at < file->widths[HARMONICS] && 1 + at / 3 < FF_MOST_HARMONICS; at++) {
        splat->colors[1 + at / 3][at % 3] = own[HARMONICS][at] / 128.0 - 1;
    }
    return true;
}

static bool check_header(ff_import *import, spz_header *header) {
    if (!read_header(import->file.bytes, header)) {
        return ff_import_refuse(import, "an SPZ file begins with \"NGSP\", plain or gzipped");
    }
    if (header->version < 1 || header->version > FRAMED_VERSION) {
        return ff_import_refuse(import, "the SPZ file has version %u; versions 1 to %d can be read",
                                header->version, FRAMED_VERSION);
    }
    if (header->degree > MOST_DEGREE || header->fraction_bits > POSITION_BITS) {
        return ff_import_refuse(import,
                                "the SPZ header is damaged: it gives harmonics of degree %d, and "
                                "positions with %d fractional bits",
                                header->degree, header->fraction_bits);
    }
    if (header->flags & HAS_EXTENSIONS) {
        ff_import_warn(import, "the SPZ file's extensions are not read; if one of them names other "
                               "axes, turn the node");
    }
    return ff_import_limit(import, triangles, header->count);
}

static bool read_spz(ff_import *import) {
    spz_header header = {0};
    if (!check_header(import, &header)) {
        return false;
    }
    const uint32_t harmonics = (header.degree + 1U) * (header.degree + 1U);
    spz file = {header,
                {header.version == 1 ? 6 : 9, 1, 3, 3, header.version < 3 ? 3 : 4,
                 3 * (size_t)(harmonics - 1)}};
    size_t starts[KINDS + 1] = {sizeof header};
    for (int kind = 0; kind < KINDS; kind++) {
        starts[kind + 1] = starts[kind] + header.count * file.widths[kind];
    }
    if (!ff_import_spend(import, starts[KINDS], 1)) {
        return false;
    }
    uint8_t *bytes = malloc(starts[KINDS]);
    if (!bytes) {
        return ff_fail_memory(import->error);
    }
    for (int kind = 0; kind < KINDS; kind++) {
        file.values[kind] = bytes + starts[kind];
    }
    const ff_bytes content = import->file.bytes;
    bool done = is_plain(content)
                    ? unpack_frames(content, &header, bytes + starts[0], starts[KINDS] - starts[0])
                    : gunzip(content, bytes, starts[KINDS], true);
    done = (done || ff_import_refuse(import,
                                     "the SPZ file is cut short or damaged: its %u splats do not "
                                     "unpack",
                                     header.count)) &&
           ff_import_splats(import, &(ff_splat_source){.count = header.count,
                                                       .harmonics = harmonics,
                                                       .antialiased = header.flags & ANTIALIASED,
                                                       .read = read_one,
                                                       .context = &file});
    free(bytes);
    return done;
}

const ff_file_format ff_format_spz = {.name = "SPZ",
                                      .extensions = "spz",
                                      .is_model = true,
                                      .recognises = recognises,
                                      .read = read_spz};
