#include "server/system/io.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { READ_STEP = 4096, REASON_SIZE = 128 };

static ff_code code_of(int number) {
    switch (number) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return FF_ERR_DISK_FULL;
    case ENOMEM:
        return FF_ERR_OUT_OF_MEMORY;
    case EMFILE:
    case ENFILE:
    case EAGAIN:
        return FF_ERR_BUSY;
    default:
        return FF_ERR_INTERNAL;
    }
}

void ff_error_set_errno(ff_error *error, const char *format, ...) {
    int number = errno;
    char what[FF_DETAIL_SIZE - REASON_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    char reason[REASON_SIZE];
    ff_error_set(error, code_of(number), "%s: %s", what, strerror_r(number, reason, sizeof reason));
    errno = number;
}

bool ff_write_all(int descriptor, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const uint8_t *)data + done, size - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

ssize_t ff_read_all(int descriptor, void *data, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(descriptor, (uint8_t *)data + done, size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            break;
        } else if (errno != EINTR) {
            return -1;
        }
    }
    return (ssize_t)done;
}

// For a regular file, one more than is left of it, so that the first read meets its end.
static size_t first_step(int descriptor) {
    struct stat status;
    off_t position = lseek(descriptor, 0, SEEK_CUR);
    if (position >= 0 && fstat(descriptor, &status) == 0 && status.st_size > position) {
        return (size_t)(status.st_size - position) + 1;
    }
    return READ_STEP;
}

bool ff_read_rest(int descriptor, ff_buffer *content) {
    for (size_t step = first_step(descriptor);; step = content->size) {
        size_t start = content->size;
        void *room = ff_buffer_extend(content, step);
        if (!room) {
            errno = ENOMEM;
            return false;
        }
        ssize_t count = ff_read_all(descriptor, room, step);
        ff_buffer_truncate(content, count < 0 ? start : start + (size_t)count);
        if (count < (ssize_t)step) {
            return count >= 0;
        }
    }
}

void ff_close(int *descriptor) {
    if (*descriptor >= 0) {
        int number = errno;
        close(*descriptor);
        errno = number;
    }
    *descriptor = -1;
}

double ff_monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
