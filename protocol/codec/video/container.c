#include "protocol/codec/video/container.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool write_at(const ff_container *file, uint64_t at, ff_bytes bytes, ff_error *error) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written =
            pwrite(file->desc.descriptor, bytes.data + done, bytes.size - done, (off_t)(at + done));
        if (written < 0 && errno != EINTR) {
            bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
            return ff_fail(error, is_full ? FF_ERR_DISK_FULL : FF_ERR_INTERNAL,
                           "cannot write the video: %s", strerror(errno));
        }
        done += (size_t)FF_MAX(written, 0);
    }
    return true;
}

bool ff_container_flush(ff_container *file, ff_error *error) {
    bool written = (!file->bytes.failed || ff_fail_memory(error)) &&
                   write_at(file, file->size, ff_buffer_bytes(&file->bytes), error);
    file->size += file->bytes.size;
    ff_buffer_truncate(&file->bytes, 0);
    return written;
}

static const uint8_t *last_bytes(uint64_t *value, size_t size) {
    *value = htobe64(*value);
    return (const uint8_t *)value + sizeof *value - size;
}

void ff_append_number(ff_buffer *out, uint64_t value, size_t size) {
    ff_buffer_append(out, last_bytes(&value, size), size);
}

void ff_put_number(ff_buffer *out, size_t at, uint64_t value, size_t size) {
    if (!out->failed) {
        memcpy(out->data + at, last_bytes(&value, size), size);
    }
}

bool ff_container_put(const ff_container *file, uint64_t at, uint64_t value, size_t size,
                      ff_error *error) {
    return write_at(file, at, (ff_bytes){last_bytes(&value, size), size}, error);
}
