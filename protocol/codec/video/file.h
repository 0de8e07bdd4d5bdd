// Pictures to an MP4 or a WebM file. Equal pictures give equal bytes, and the memory that it takes
// does not grow with their number. One thread at a time.
#pragma once

#include "protocol/codec/encode/encode.h"

typedef struct ff_video_file ff_video_file;

typedef struct {
    ff_encoding encoding;
    uint32_t width, height; // within the format's limits
    uint32_t frames;        // at least 1
    int descriptor;         // of an empty regular file; it stays the caller's
} ff_video_file_desc;

// NULL on failure.
ff_video_file *ff_video_file_create(const ff_video_file_desc *desc, ff_error *error);
// Accepts NULL, and clears the pointer.
void ff_video_file_destroy(ff_video_file **file);

// Adds an RGBA picture of the file's size. The file is whole after the last one. After a failure,
// only destroy it.
bool ff_video_file_add(ff_video_file *file, const ff_plane *picture, ff_error *error);
// The bytes so far.
uint64_t ff_video_file_size(const ff_video_file *file);
