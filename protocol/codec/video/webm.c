// Matroska (RFC 9559) as WebM restricts it: one VP9 track whose blocks have their alpha as an
// addition. Each key frame starts a cluster, and the cues come before them all.
#include <string.h>

#include "protocol/codec/video/container.h"
#include "protocol/codec/video/yuv.h"

enum {
    EBML = 0x1a45dfa3,
    DOC_TYPE = 0x4282,
    DOC_TYPE_VERSION = 0x4287,
    DOC_TYPE_READ_VERSION = 0x4285,
    SEGMENT = 0x18538067,
    SEEK_HEAD = 0x114d9b74,
    SEEK = 0x4dbb,
    SEEK_ID = 0x53ab,
    SEEK_POSITION = 0x53ac,
    INFO = 0x1549a966,
    TIMESTAMP_SCALE = 0x2ad7b1,
    DURATION = 0x4489,
    MUXING_APP = 0x4d80,
    WRITING_APP = 0x5741,
    TRACKS = 0x1654ae6b,
    TRACK_ENTRY = 0xae,
    TRACK_NUMBER = 0xd7,
    TRACK_UID = 0x73c5,
    TRACK_TYPE = 0x83,
    FLAG_LACING = 0x9c,
    DEFAULT_DURATION = 0x23e383,
    MAX_BLOCK_ADDITION_ID = 0x55ee,
    CODEC_ID = 0x86,
    VIDEO = 0xe0,
    PIXEL_WIDTH = 0xb0,
    PIXEL_HEIGHT = 0xba,
    ALPHA_MODE = 0x53c0,
    COLOUR = 0x55b0,
    MATRIX_COEFFICIENTS = 0x55b1,
    RANGE = 0x55b9,
    TRANSFER_CHARACTERISTICS = 0x55ba,
    PRIMARIES = 0x55bb,
    CUES = 0x1c53bb6b,
    CUE_POINT = 0xbb,
    CUE_TIME = 0xb3,
    CUE_TRACK_POSITIONS = 0xb7,
    CUE_TRACK = 0xf7,
    CUE_CLUSTER_POSITION = 0xf1,
    CLUSTER = 0x1f43b675,
    TIMESTAMP = 0xe7,
    BLOCK_GROUP = 0xa0,
    BLOCK = 0xa1,
    BLOCK_ADDITIONS = 0x75a1,
    BLOCK_MORE = 0xa6,
    BLOCK_ADD_ID = 0xee,
    BLOCK_ADDITIONAL = 0xa5,
    REFERENCE_BLOCK = 0xfb
};

enum { TRACK = 1, ALPHA_ADDITION = 1, MILLISECONDS = 1000, NANOSECONDS_A_TICK = 1000000 };

// Sizes take four bytes, but for those of the segment and the clusters.
enum { SHORT_SIZE = 4, LONG_SIZE = 8, PLACE_SIZE = 8 };

static uint64_t marked(uint64_t size, size_t length) {
    return size | 1ULL << (7 * length);
}

static size_t length_of(uint64_t number) {
    return number ? (size_t)(71 - __builtin_clzll(number)) / 8 : 1;
}

// Returns where its content starts.
static size_t open_sized(ff_buffer *out, uint32_t id, size_t length) {
    ff_append_number(out, id, length_of(id));
    ff_append_number(out, 0, length);
    return out->size;
}

static size_t open_element(ff_buffer *out, uint32_t id) {
    return open_sized(out, id, SHORT_SIZE);
}

static void close_element(ff_buffer *out, size_t start) {
    ff_put_number(out, start - SHORT_SIZE, marked(out->size - start, SHORT_SIZE), SHORT_SIZE);
}

// Makes the element whose content starts there reach the file's end.
static bool extend(const ff_container *file, uint64_t start, ff_error *error) {
    return ff_container_put(file, start - LONG_SIZE, marked(file->size - start, LONG_SIZE),
                            LONG_SIZE, error);
}

static void write_fixed(ff_buffer *out, uint32_t id, uint64_t value, size_t size) {
    ff_append_number(out, id, length_of(id));
    ff_append_number(out, marked(size, 1), 1);
    ff_append_number(out, value, size);
}

static void write_number(ff_buffer *out, uint32_t id, uint64_t value) {
    write_fixed(out, id, value, length_of(value));
}

static void write_bytes(ff_buffer *out, uint32_t id, const void *data, size_t size) {
    size_t element = open_element(out, id);
    ff_buffer_append(out, data, size);
    close_element(out, element);
}

static void write_text(ff_buffer *out, uint32_t id, const char *text) {
    write_bytes(out, id, text, strlen(text));
}

static int64_t time_of(const ff_container *file, uint32_t frame) {
    return llround(frame * (MILLISECONDS / file->desc.encoding.fps));
}

static void write_info(ff_container *file) {
    ff_buffer *out = &file->bytes;
    double duration = file->desc.frames * (MILLISECONDS / file->desc.encoding.fps);
    uint64_t bits;
    memcpy(&bits, &duration, sizeof bits);
    size_t info = open_element(out, INFO);
    write_number(out, TIMESTAMP_SCALE, NANOSECONDS_A_TICK);
    write_fixed(out, DURATION, bits, sizeof bits);
    write_text(out, MUXING_APP, "farframe");
    write_text(out, WRITING_APP, "farframe");
    close_element(out, info);
}

static void write_tracks(ff_container *file) {
    enum { OF_VIDEO = 1, LIMITED_RANGE = 1 };
    ff_buffer *out = &file->bytes;
    size_t tracks = open_element(out, TRACKS);
    size_t entry = open_element(out, TRACK_ENTRY);
    write_number(out, TRACK_NUMBER, TRACK);
    write_number(out, TRACK_UID, TRACK);
    write_number(out, TRACK_TYPE, OF_VIDEO);
    write_number(out, FLAG_LACING, false);
    write_number(out, DEFAULT_DURATION, (uint64_t)llround(1e9 / file->desc.encoding.fps));
    write_number(out, MAX_BLOCK_ADDITION_ID, ALPHA_ADDITION);
    write_text(out, CODEC_ID, "V_VP9");
    size_t video = open_element(out, VIDEO);
    write_number(out, PIXEL_WIDTH, file->desc.width);
    write_number(out, PIXEL_HEIGHT, file->desc.height);
    write_number(out, ALPHA_MODE, true);
    size_t colour = open_element(out, COLOUR);
    write_number(out, MATRIX_COEFFICIENTS, FF_YUV_MATRIX);
    write_number(out, RANGE, LIMITED_RANGE);
    write_number(out, TRANSFER_CHARACTERISTICS, FF_YUV_TRANSFER);
    write_number(out, PRIMARIES, FF_YUV_PRIMARIES);
    close_element(out, colour);
    close_element(out, video);
    close_element(out, entry);
    close_element(out, tracks);
}

// All have this size, and end with their cluster's place.
enum { CUE_SIZE = 2 * (1 + SHORT_SIZE) + 2 * (2 + PLACE_SIZE) + 3 };

static void write_cues(ff_container *file) {
    ff_buffer *out = &file->bytes;
    file->index_at = open_element(out, CUES);
    for (uint32_t frame = 0; frame < file->desc.frames; frame += file->key_interval) {
        size_t point = open_element(out, CUE_POINT);
        write_fixed(out, CUE_TIME, (uint64_t)time_of(file, frame), PLACE_SIZE);
        size_t positions = open_element(out, CUE_TRACK_POSITIONS);
        write_number(out, CUE_TRACK, TRACK);
        write_fixed(out, CUE_CLUSTER_POSITION, 0, PLACE_SIZE);
        close_element(out, positions);
        close_element(out, point);
    }
    close_element(out, file->index_at);
}

static void write_head(ff_container *file) {
    static const struct {
        uint32_t id;
        void (*write)(ff_container *file);
    } parts[] = {{INFO, write_info}, {TRACKS, write_tracks}, {CUES, write_cues}};
    ff_buffer *out = &file->bytes;
    size_t head = open_element(out, EBML);
    write_text(out, DOC_TYPE, "webm");
    write_number(out, DOC_TYPE_VERSION, 4);
    write_number(out, DOC_TYPE_READ_VERSION, 2);
    close_element(out, head);

    file->content_at = open_sized(out, SEGMENT, LONG_SIZE);
    size_t places[FF_COUNT(parts)];
    head = open_element(out, SEEK_HEAD);
    for (size_t part = 0; part < FF_COUNT(parts); part++) {
        size_t seek = open_element(out, SEEK);
        write_number(out, SEEK_ID, parts[part].id);
        write_fixed(out, SEEK_POSITION, 0, PLACE_SIZE);
        places[part] = out->size - PLACE_SIZE;
        close_element(out, seek);
    }
    close_element(out, head);
    for (size_t part = 0; part < FF_COUNT(parts); part++) {
        ff_put_number(out, places[part], out->size - file->content_at, PLACE_SIZE);
        parts[part].write(file);
    }
}

static bool start_cluster(ff_container *file, ff_error *error) {
    uint64_t cue_end = file->index_at + (file->frame / file->key_interval + 1ULL) * CUE_SIZE;
    file->cluster_at = file->size + open_sized(&file->bytes, CLUSTER, LONG_SIZE);
    write_number(&file->bytes, TIMESTAMP, (uint64_t)time_of(file, file->frame));
    return ff_container_put(file, cue_end - PLACE_SIZE, file->size - file->content_at, PLACE_SIZE,
                            error);
}

static void write_block(ff_container *file, ff_bytes color, ff_bytes alpha) {
    ff_buffer *out = &file->bytes;
    uint32_t key = file->frame - file->frame % file->key_interval;
    int64_t time = time_of(file, file->frame);
    size_t group = open_element(out, BLOCK_GROUP);
    size_t block = open_element(out, BLOCK);
    ff_append_number(out, marked(TRACK, 1), 1);
    ff_append_number(out, (uint64_t)(time - time_of(file, key)), 2);
    ff_append_number(out, 0, 1); // no flags
    ff_buffer_append(out, color.data, color.size);
    close_element(out, block);
    size_t additions = open_element(out, BLOCK_ADDITIONS);
    size_t more = open_element(out, BLOCK_MORE);
    write_number(out, BLOCK_ADD_ID, ALPHA_ADDITION);
    write_bytes(out, BLOCK_ADDITIONAL, alpha.data, alpha.size);
    close_element(out, more);
    close_element(out, additions);
    if (file->frame != key) {
        write_fixed(out, REFERENCE_BLOCK, (uint64_t)(time_of(file, file->frame - 1) - time), 2);
    }
    close_element(out, group);
}

bool ff_webm_add(ff_container *file, ff_bytes color, ff_bytes alpha, ff_error *error) {
    if (file->frame == 0) {
        write_head(file);
    }
    if (!ff_container_flush(file, error) ||
        (file->frame % file->key_interval == 0 && !start_cluster(file, error))) {
        return false;
    }
    write_block(file, color, alpha);
    return ff_container_flush(file, error) && extend(file, file->cluster_at, error) &&
           extend(file, file->content_at, error);
}
