// What the writers of MP4 and WebM share. The number of frames and the places of the key frames
// are known from the start, so each writes its index first and fills it in as the frames come.
#pragma once

#include "protocol/codec/video/file.h"

typedef struct {
    ff_video_file_desc desc;
    uint32_t key_interval; // frames from one key frame to the next
    uint32_t frame;        // the number of the one that is being added
    uint64_t size;
    uint64_t index_at, content_at, cluster_at; // the writer's own places in the file
    ff_buffer bytes;                           // to be appended
} ff_container;

// Both take the next frame. H.264 is in the form of Annex B.
bool ff_mp4_add(ff_container *file, ff_bytes h264, ff_error *error);
bool ff_webm_add(ff_container *file, ff_bytes color, ff_bytes alpha, ff_error *error);

static inline uint32_t ff_key_frame_count(const ff_container *file) {
    return (file->desc.frames - 1) / file->key_interval + 1;
}

// Appends `bytes` to the file, and empties them.
bool ff_container_flush(ff_container *file, ff_error *error);

// Big-endian numbers of up to eight bytes: appended, put over earlier bytes, or over the file's.
void ff_append_number(ff_buffer *out, uint64_t value, size_t size);
void ff_put_number(ff_buffer *out, size_t at, uint64_t value, size_t size);
bool ff_container_put(const ff_container *file, uint64_t at, uint64_t value, size_t size,
                      ff_error *error);
