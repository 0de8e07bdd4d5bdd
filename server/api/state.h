// Inside server/api: what its parts share. Threads may read `desc` and use `store`.
#pragma once

#include <sys/queue.h>

#include "server/api/api.h"
#include "server/api/ledger.h"
#include "server/api/pool.h"

enum { FF_DEVICE_NAME_SIZE = sizeof((ff_worker_status *)0)->renderer };

struct ff_api {
    ff_api_desc desc;
    uv_loop_t *loop;
    ff_server *server;
    ff_store *store;
    ff_queue *queue;
    ff_pool *pool;
    struct ff_traffic *traffic;
    uv_timer_t *watcher;
    LIST_HEAD(, ff_session) sessions;
    ff_ledger ledger;
    ff_map pictures; // that are being looked up or drawn, by their tags
    uint64_t call_count, session_count, stream_count, upload_count;
    uint64_t batched_bytes;           // of answers that wait for the rest of their batch
    char device[FF_DEVICE_NAME_SIZE]; // the first worker's renderer, once one is known
    char id_prefix[sizeof "01234567"];
    uint64_t request_count;
    bool retired, draining;

    uv_timer_t closer;
    void (*on_closed)(void *context);
    void *closed_context;
};
