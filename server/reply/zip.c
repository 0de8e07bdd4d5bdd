// The records are those of PKWARE's APPNOTE, sections 4.3.7, 4.3.12 and 4.3.14 to 4.3.16.
#include "server/reply/zip.h"

#include <endian.h>
#include <string.h>

#include "protocol/base/maths.h"

enum {
    LOCAL_SIGNATURE = 0x04034b50,
    DIRECTORY_SIGNATURE = 0x02014b50,
    END64_SIGNATURE = 0x06064b50,
    LOCATOR64_SIGNATURE = 0x07064b50,
    END_SIGNATURE = 0x06054b50,
    VERSION_PLAIN = 10,
    VERSION_ZIP64 = 45,
    MADE_ON_UNIX = 3 << 8,
    FIRST_OF_1980 = 1 << 5 | 1,
    FILE_MODE = 0100644,
    LOCAL_HEADER_SIZE = 30,
    EXTRA64_TAG = 1,
    EXTRA64_SIZE = 12,
    END64_REST = 44
};

static void put(ff_buffer *out, uint64_t value, size_t size) {
    uint64_t little = htole64(value);
    ff_buffer_append(out, &little, size);
}

// The fields that the local header and the directory share.
static void put_description(ff_buffer *out, const char *name, ff_zip_entry entry, bool far) {
    put(out, far ? VERSION_ZIP64 : VERSION_PLAIN, 2);
    put(out, 0, 6); // flags, method, time of day
    put(out, FIRST_OF_1980, 2);
    put(out, entry.crc, 4);
    put(out, entry.size, 4);
    put(out, entry.size, 4);
    put(out, strlen(name), 2);
    put(out, far ? EXTRA64_SIZE : 0, 2);
}

void ff_zip_write_local_header(ff_buffer *out, const char *name, ff_zip_entry entry) {
    put(out, LOCAL_SIGNATURE, 4);
    put_description(out, name, entry, false);
    ff_buffer_append_text(out, name);
}

void ff_zip_write_directory_entry(ff_buffer *out, ff_zip_directory *directory, const char *name,
                                  ff_zip_entry entry) {
    size_t start = out->size;
    uint64_t offset = directory->entry_bytes;
    bool far = offset >= UINT32_MAX;
    put(out, DIRECTORY_SIGNATURE, 4);
    put(out, MADE_ON_UNIX | VERSION_ZIP64, 2);
    put_description(out, name, entry, far);
    put(out, 0, 6); // comment length, disk, internal attributes
    put(out, (uint64_t)FILE_MODE << 16, 4);
    put(out, FF_MIN(offset, UINT32_MAX), 4);
    ff_buffer_append_text(out, name);
    if (far) {
        put(out, EXTRA64_TAG, 2);
        put(out, sizeof offset, 2);
        put(out, offset, 8);
    }
    directory->count++;
    directory->entry_bytes += LOCAL_HEADER_SIZE + strlen(name) + entry.size;
    directory->directory_bytes += out->size - start;
}

static void put_end64(ff_buffer *out, const ff_zip_directory *directory) {
    put(out, END64_SIGNATURE, 4);
    put(out, END64_REST, 8);
    put(out, MADE_ON_UNIX | VERSION_ZIP64, 2);
    put(out, VERSION_ZIP64, 2);
    put(out, 0, 8); // this disk, the directory's disk
    put(out, directory->count, 8);
    put(out, directory->count, 8);
    put(out, directory->directory_bytes, 8);
    put(out, directory->entry_bytes, 8);

    put(out, LOCATOR64_SIGNATURE, 4);
    put(out, 0, 4); // its disk
    put(out, directory->entry_bytes + directory->directory_bytes, 8);
    put(out, 1, 4); // disks
}

void ff_zip_write_end(ff_buffer *out, const ff_zip_directory *directory) {
    if (directory->count >= UINT16_MAX || directory->entry_bytes >= UINT32_MAX ||
        directory->directory_bytes >= UINT32_MAX) {
        put_end64(out, directory);
    }
    put(out, END_SIGNATURE, 4);
    put(out, 0, 4); // this disk, the directory's disk
    put(out, FF_MIN(directory->count, UINT16_MAX), 2);
    put(out, FF_MIN(directory->count, UINT16_MAX), 2);
    put(out, FF_MIN(directory->directory_bytes, UINT32_MAX), 4);
    put(out, FF_MIN(directory->entry_bytes, UINT32_MAX), 4);
    put(out, 0, 2); // comment length
}
