#include "protocol/base/unix_address.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

const char *ff_unix_path_of(const char *text) {
    size_t length = strlen(FF_UNIX_SCHEME);
    return strncmp(text, FF_UNIX_SCHEME, length) == 0 ? text + length : NULL;
}

bool ff_unix_address_open(ff_unix_address *address, const char *path) {
    *address = (ff_unix_address){.socket.sun_family = AF_UNIX, .folder = -1};
    char *name = address->socket.sun_path;
    int room = sizeof address->socket.sun_path;
    int length = snprintf(name, room, "%s", path);
    const char *slash = strrchr(path, '/');
    if (length >= room && slash) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash + 1 - path), path);
        address->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (address->folder < 0) {
            return false;
        }
        length = snprintf(name, room, "/proc/self/fd/%d%s", address->folder, slash);
    }
    errno = length > 0 ? ENAMETOOLONG : ENOENT;
    return length > 0 && length < room;
}

void ff_unix_address_close(ff_unix_address *address) {
    if (address->folder >= 0) {
        close(address->folder);
        address->folder = -1;
    }
}
