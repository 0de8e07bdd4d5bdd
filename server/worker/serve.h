// A worker's life: it opens a device, then does what arrives on FF_WORKER_SOCKET.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *device, *llvmpipe_threads; // as in ff_backend_choice
    uint64_t memory_budget, view_memory;   // as in ff_renderer_desc
    const char *pack_folder;
} ff_serve_desc;

// True when the daemon closes the socket. On a failure it has told the daemon why.
bool ff_serve(const ff_serve_desc *desc);
