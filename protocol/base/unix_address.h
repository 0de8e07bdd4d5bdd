// "unix:PATH" as an address to bind or connect to.
#pragma once

#include <stdbool.h>
#include <sys/un.h>

#define FF_UNIX_SCHEME "unix:"

// The path in such a text; NULL in any other.
const char *ff_unix_path_of(const char *text);

// An address holds 107 bytes, so a longer path is reached through a descriptor of its folder.
typedef struct {
    struct sockaddr_un socket;
    int folder; // or -1
} ff_unix_address;

// Sets errno if it fails. Close the address either way, once it is no longer used.
bool ff_unix_address_open(ff_unix_address *address, const char *path);
void ff_unix_address_close(ff_unix_address *address);
