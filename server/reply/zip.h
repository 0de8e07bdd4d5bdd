// A zip that is written once, front to back: stored entries, a fixed date, ZIP64 where needed.
#pragma once

#include "protocol/base/buffer.h"

typedef struct {
    uint32_t crc;
    uint32_t size;
} ff_zip_entry;

// The longest entry that needs no ZIP64 size.
#define FF_ZIP_LARGEST_ENTRY (UINT32_MAX - 1)

// What goes in front of an entry's content.
void ff_zip_write_local_header(ff_buffer *out, const char *name, ff_zip_entry entry);

// Starts as {0}. Give it every entry again, in order, once all of them have been written.
typedef struct {
    uint64_t count;
    uint64_t entry_bytes;
    uint64_t directory_bytes;
} ff_zip_directory;

void ff_zip_write_directory_entry(ff_buffer *out, ff_zip_directory *directory, const char *name,
                                  ff_zip_entry entry);
void ff_zip_write_end(ff_buffer *out, const ff_zip_directory *directory);
