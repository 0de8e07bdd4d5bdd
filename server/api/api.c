#include "server/api/api.h"

#include <stdlib.h>

#include "server/api/call.h"
#include "server/api/metrics.h"
#include "server/api/session.h"
#include "server/api/watcher.h"
#include "server/system/hex.h"

enum { CLOSING_POLL_MS = 1 };

static bool build(ff_api *api, ff_error *error) {
    ff_api_desc *desc = &api->desc;
    ff_server_desc server = {.address = desc->address,
                             .limits = desc->server_limits,
                             .on_request = ff_call_begin,
                             .on_finish = ff_call_finish,
                             .context = api};
    api->server = ff_server_create(api->loop, &server, error);
    if (!api->server) {
        return false;
    }
    desc->access.loopback = ff_server_is_loopback(api->server);
    if (!desc->access.loopback && !ff_access_needs_token(&desc->access) && !desc->insecure) {
        return ff_fail(error, FF_ERR_FORBIDDEN,
                       "listening on %s, beyond loopback, needs a token (--token-file or "
                       "FARFRAME_TOKEN) or --insecure",
                       desc->address);
    }
    api->traffic = ff_traffic_create();
    api->watcher = ff_watcher_create(api);
    if (!api->traffic || !api->watcher) {
        return ff_fail_memory(error);
    }
    api->pool = ff_pool_create(api->loop, error);
    return api->pool && ff_hex_random(api->id_prefix, sizeof api->id_prefix - 1, error);
}

ff_api *ff_api_create(uv_loop_t *loop, const ff_api_desc *desc, ff_error *error) {
    ff_api *api = calloc(1, sizeof *api);
    if (!api) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    api->desc = *desc;
    api->loop = loop;
    uv_timer_init(loop, &api->closer);
    api->closer.data = api;
    if (!build(api, error)) {
        ff_api_close(&api, NULL, NULL);
    }
    return api;
}

bool ff_api_serve(ff_api *api, ff_store *store, ff_queue *queue, ff_error *error) {
    api->store = store;
    api->queue = queue;
    return ff_server_listen(api->server, error);
}

const char *ff_api_url(const ff_api *api) {
    return ff_server_url(api->server);
}

void ff_api_retire(ff_api *api) {
    api->retired = true;
}

void ff_api_drain(ff_api *api, void (*on_drained)(void *context), void *context) {
    api->retired = true;
    api->draining = true;
    ff_sessions_drain(api);
    ff_server_drain(api->server, on_drained, context);
}

static void on_closer_closed(uv_handle_t *closer) {
    ff_api *api = closer->data;
    if (api->on_closed) {
        api->on_closed(api->closed_context);
    }
    ff_ledger_free(&api->ledger);
    ff_map_free(&api->pictures);
    free(api->traffic);
    free(api);
}

// Once the connections have closed, only a task keeps a call or a session alive.
static void close_when_idle(uv_timer_t *closer) {
    ff_api *api = closer->data;
    for (ff_lane lane = 0; api->pool && lane < FF_LANE_COUNT; lane++) {
        if (ff_pool_backlog(api->pool, lane) > 0) {
            return;
        }
    }
    if (api->call_count == 0 && api->session_count == 0) {
        ff_watcher_destroy(&api->watcher);
        ff_pool_destroy(&api->pool);
        uv_close((uv_handle_t *)closer, on_closer_closed);
    }
}

void ff_api_close(ff_api **api, void (*on_closed)(void *context), void *context) {
    (*api)->draining = true;
    (*api)->on_closed = on_closed;
    (*api)->closed_context = context;
    ff_server_destroy(&(*api)->server);
    uv_timer_start(&(*api)->closer, close_when_idle, 0, CLOSING_POLL_MS);
    *api = NULL;
}
