#include "server/net/unix_socket.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/base/unix_address.h"

static bool is_abandoned(const struct sockaddr_un *address) {
    struct stat facts;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool abandoned = lstat(address->sun_path, &facts) == 0 && S_ISSOCK(facts.st_mode) &&
                     connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                     errno == ECONNREFUSED;
    close(probe);
    return abandoned;
}

// The file gets the socket's mode, so there is no moment at which others may connect. It listens
// at once, or a daemon that starts meanwhile would take it for abandoned.
static bool bind_privately(int listener, const struct sockaddr_un *address) {
    if (is_abandoned(address)) {
        unlink(address->sun_path);
    }
    return fchmod(listener, S_IRUSR | S_IWUSR) == 0 &&
           bind(listener, (const struct sockaddr *)address, sizeof *address) == 0 &&
           listen(listener, SOMAXCONN) == 0;
}

int ff_unix_socket_bind(const char *path, ff_error *error) {
    ff_unix_address address;
    int listener = ff_unix_address_open(&address, path)
                       ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)
                       : -1;
    if (listener < 0 || !bind_privately(listener, &address.socket)) {
        ff_error_set(error, FF_ERR_INTERNAL, "cannot listen on " FF_UNIX_SCHEME "%s: %s", path,
                     errno == EADDRINUSE ? "a daemon or another file is there" : strerror(errno));
        close(listener);
        listener = -1;
    }
    ff_unix_address_close(&address);
    return listener;
}

bool ff_unix_peer_is_owner(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}
