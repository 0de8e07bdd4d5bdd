// ISO/IEC 14496-12 and -15: one H.264 track in one chunk, after the boxes that describe it.
#include "protocol/codec/video/annex_b.h"
#include "protocol/codec/video/container.h"
#include "protocol/codec/video/yuv.h"

enum { TICKS_A_SECOND = 90000, ONE = 0x10000, TRACK = 1, MDAT_HEAD_SIZE = 16 };

static size_t open_box(ff_buffer *out, const char *type) {
    size_t start = out->size;
    ff_append_number(out, 0, 4);
    ff_buffer_append_text(out, type);
    return start;
}

static size_t open_full_box(ff_buffer *out, const char *type, uint8_t version, uint32_t flags) {
    size_t start = open_box(out, type);
    ff_append_number(out, (uint32_t)version << 24 | flags, 4);
    return start;
}

static void close_box(ff_buffer *out, size_t start) {
    ff_put_number(out, start, out->size - start, 4);
}

static void append_zeros(ff_buffer *out, size_t count) {
    void *room = ff_buffer_extend(out, count);
    if (room) {
        memset(room, 0, count);
    }
}

static void append_words(ff_buffer *out, const uint32_t *words, size_t count) {
    for (size_t at = 0; at < count; at++) {
        ff_append_number(out, words[at], 4);
    }
}

static void write_table(ff_buffer *out, const char *type, const uint32_t *words, size_t count) {
    size_t box = open_full_box(out, type, 0, 0);
    append_words(out, words, count);
    close_box(out, box);
}

static void append_identity(ff_buffer *out) {
    append_words(out, (uint32_t[]){ONE, 0, 0, 0, ONE, 0, 0, 0, 0x40000000}, 9);
}

static uint32_t frame_ticks(const ff_container *file) {
    return (uint32_t)lround(TICKS_A_SECOND / file->desc.encoding.fps);
}

// The three headers start alike: two dates, a word or two, and the duration.
static size_t open_header(ff_container *file, const char *type, uint32_t flags,
                          const uint32_t *words, size_t count) {
    uint64_t duration = (uint64_t)frame_ticks(file) * file->desc.frames;
    bool is_long = duration > INT32_MAX;
    size_t time_size = is_long ? 8 : 4;
    size_t box = open_full_box(&file->bytes, type, is_long, flags);
    append_zeros(&file->bytes, 2 * time_size);
    append_words(&file->bytes, words, count);
    ff_append_number(&file->bytes, duration, time_size);
    return box;
}

static void write_configuration(ff_buffer *out, ff_bytes sequence, ff_bytes picture) {
    size_t box = open_box(out, "avcC");
    ff_append_number(out, 1, 1);
    ff_buffer_append(out, sequence.data + 1, 3); // the profile and the level
    ff_append_number(out, 0xffe1, 2);            // lengths of four bytes; one sequence set
    ff_append_number(out, sequence.size, 2);
    ff_buffer_append(out, sequence.data, sequence.size);
    ff_append_number(out, 1, 1);
    ff_append_number(out, picture.size, 2);
    ff_buffer_append(out, picture.data, picture.size);
    ff_append_number(out, 0xfdf8f800, 4); // the High profile's: 4:2:0, eight bits, no extensions
    close_box(out, box);
}

static void write_description(ff_container *file, ff_bytes first) {
    enum { DOTS_AN_INCH = 72, NAME_SIZE = 32, COLOR_DEPTH = 24 };
    ff_buffer *out = &file->bytes;
    size_t list = open_full_box(out, "stsd", 0, 0);
    ff_append_number(out, 1, 4);
    size_t entry = open_box(out, "avc1");
    append_words(out, (uint32_t[]){0, 1, 0, 0, 0, 0}, 6); // its data are in this file
    ff_append_number(out, ff_yuv_side(file->desc.width), 2);
    ff_append_number(out, ff_yuv_side(file->desc.height), 2);
    append_words(out, (uint32_t[]){DOTS_AN_INCH * ONE, DOTS_AN_INCH * ONE, 0}, 3);
    ff_append_number(out, 1, 2); // frames a sample
    append_zeros(out, NAME_SIZE);
    ff_append_number(out, COLOR_DEPTH, 2);
    ff_append_number(out, UINT16_MAX, 2); // no palette
    write_configuration(out, ff_find_nal(first, FF_NAL_SEQUENCE),
                        ff_find_nal(first, FF_NAL_PICTURE));
    size_t colors = open_box(out, "colr");
    ff_buffer_append_text(out, "nclx");
    ff_append_number(out, FF_YUV_PRIMARIES, 2);
    ff_append_number(out, FF_YUV_TRANSFER, 2);
    ff_append_number(out, FF_YUV_MATRIX, 2);
    ff_append_number(out, 0, 1); // the limited range
    close_box(out, colors);
    close_box(out, entry);
    close_box(out, list);
}

// It ends with the chunk's offset, which the caller fills in.
static void write_samples(ff_container *file, ff_bytes first) {
    ff_buffer *out = &file->bytes;
    uint32_t frames = file->desc.frames;
    size_t samples = open_box(out, "stbl");
    write_description(file, first);
    write_table(out, "stts", (uint32_t[]){1, frames, frame_ticks(file)}, 3);
    size_t keys = open_full_box(out, "stss", 0, 0);
    ff_append_number(out, ff_key_frame_count(file), 4);
    for (uint32_t frame = 0; frame < frames; frame += file->key_interval) {
        ff_append_number(out, frame + 1, 4);
    }
    close_box(out, keys);
    write_table(out, "stsc", (uint32_t[]){1, 1, frames, 1}, 4);
    size_t sizes = open_full_box(out, "stsz", 0, 0);
    append_words(out, (uint32_t[]){0, frames}, 2);
    file->index_at = out->size;
    append_zeros(out, sizeof(uint32_t) * frames);
    close_box(out, sizes);
    write_table(out, "stco", (uint32_t[]){1, 0}, 2);
    close_box(out, samples);
}

static void write_media(ff_container *file, ff_bytes first) {
    enum { NO_LANGUAGE = 0x55c4, IN_THIS_FILE = 1 };
    ff_buffer *out = &file->bytes;
    size_t media = open_box(out, "mdia");
    size_t box = open_header(file, "mdhd", 0, (uint32_t[]){TICKS_A_SECOND}, 1);
    ff_append_number(out, (uint32_t)NO_LANGUAGE << 16, 4);
    close_box(out, box);
    box = open_full_box(out, "hdlr", 0, 0);
    append_zeros(out, 4);
    ff_buffer_append_text(out, "vide");
    append_zeros(out, 13); // and an empty name
    close_box(out, box);

    size_t information = open_box(out, "minf");
    box = open_full_box(out, "vmhd", 0, 1);
    append_zeros(out, 8);
    close_box(out, box);
    size_t data = open_box(out, "dinf");
    box = open_full_box(out, "dref", 0, 0);
    ff_append_number(out, 1, 4);
    close_box(out, open_full_box(out, "url ", 0, IN_THIS_FILE));
    close_box(out, box);
    close_box(out, data);
    write_samples(file, first);
    close_box(out, information);
    close_box(out, media);
}

static void write_head(ff_container *file, ff_bytes first) {
    enum { ENABLED_AND_SHOWN = 3, FULL_VOLUME = 0x1000000 };
    ff_buffer *out = &file->bytes;
    size_t box = open_box(out, "ftyp");
    ff_buffer_append_text(out, "isom");
    append_zeros(out, 4);
    ff_buffer_append_text(out, "isomiso2avc1mp41");
    close_box(out, box);

    size_t movie = open_box(out, "moov");
    box = open_header(file, "mvhd", 0, (uint32_t[]){TICKS_A_SECOND}, 1);
    append_words(out, (uint32_t[]){ONE, FULL_VOLUME, 0, 0}, 4);
    append_identity(out);
    append_words(out, (uint32_t[]){0, 0, 0, 0, 0, 0, TRACK + 1}, 7);
    close_box(out, box);
    size_t track = open_box(out, "trak");
    box = open_header(file, "tkhd", ENABLED_AND_SHOWN, (uint32_t[]){TRACK, 0}, 2);
    append_zeros(out, 16);
    append_identity(out);
    ff_append_number(out, (uint64_t)ff_yuv_side(file->desc.width) * ONE, 4);
    ff_append_number(out, (uint64_t)ff_yuv_side(file->desc.height) * ONE, 4);
    close_box(out, box);
    write_media(file, first);
    close_box(out, track);
    close_box(out, movie);

    file->content_at = out->size;
    ff_put_number(out, out->size - 4, out->size + MDAT_HEAD_SIZE, 4);
    ff_append_number(out, 1, 4); // its size is in the eight bytes after its type
    ff_buffer_append_text(out, "mdat");
    append_zeros(out, 8);
}

bool ff_mp4_add(ff_container *file, ff_bytes h264, ff_error *error) {
    ff_buffer *out = &file->bytes;
    if (file->frame == 0) {
        write_head(file, h264);
    }
    size_t start = out->size;
    for (ff_bytes unit; ff_next_nal(&h264, &unit);) {
        if (ff_nal_type(unit) != FF_NAL_SEQUENCE && ff_nal_type(unit) != FF_NAL_PICTURE) {
            ff_append_number(out, unit.size, 4);
            ff_buffer_append(out, unit.data, unit.size);
        }
    }
    size_t size = out->size - start;
    return ff_container_flush(file, error) &&
           ff_container_put(file, file->index_at + 4ULL * file->frame, size, 4, error) &&
           ff_container_put(file, file->content_at + 8, file->size - file->content_at, 8, error);
}
