#include "server/api/watcher.h"

#include <stdlib.h>

#include "server/api/stream.h"

enum { POLL_MS = 200 };

uv_timer_t *ff_watcher_create(ff_api *api) {
    uv_timer_t *watcher = malloc(sizeof *watcher);
    if (watcher) {
        uv_timer_init(api->loop, watcher);
        watcher->data = api;
    }
    return watcher;
}

static void on_closed(uv_handle_t *watcher) {
    free(watcher);
}

void ff_watcher_destroy(uv_timer_t **watcher) {
    if (*watcher) {
        uv_close((uv_handle_t *)*watcher, on_closed);
        *watcher = NULL;
    }
}

// `current` holds revisions that this round has found to be their scenes' latest, so that many
// streams of one scene cost one look.
static bool has_moved(const ff_stream *stream, const char *name, ff_map *current) {
    const ff_revision *revision = &stream->plan.revision;
    if (ff_map_get(current, FF_KEY(revision->text))) {
        return false;
    }
    if (!ff_store_scene_is_at(stream->session->api->store, name, revision)) {
        return true;
    }
    (void)ff_map_put(current, FF_KEY(revision->text), current);
    return false;
}

// Whether the session needs the timer any more.
static bool poll_session(ff_session *session, ff_map *current) {
    bool needed = false;
    ff_stream *stream;
    LIST_FOREACH(stream, &session->streams, link) {
        const char *name = stream->plan.request->scene_name;
        if (name && !ff_map_get(&session->scenes, FF_KEY(name))) {
            needed = true;
            stream->suspect = stream->suspect || has_moved(stream, name, current);
        }
    }
    return needed;
}

static void on_tick(uv_timer_t *watcher) {
    ff_api *api = watcher->data;
    ff_map current = {0};
    ff_session *session;
    LIST_FOREACH(session, &api->sessions, link) {
        if (poll_session(session, &current)) {
            ff_watcher_wake(api);
        }
        ff_session_resume(session);
    }
    ff_map_free(&current);
}

void ff_watcher_wake(ff_api *api) {
    if (!uv_is_active((uv_handle_t *)api->watcher)) {
        uv_timer_start(api->watcher, on_tick, POLL_MS, 0);
    }
}

static bool mark(ff_session *session, const char *name) {
    bool marked = false;
    ff_stream *stream;
    LIST_FOREACH(stream, &session->streams, link) {
        const char *shown = stream->plan.request->scene_name;
        if (shown && strcmp(shown, name) == 0) {
            marked = stream->suspect = true;
        }
    }
    return marked;
}

void ff_watcher_notice_own(ff_session *session, const char *name) {
    mark(session, name);
}

void ff_watcher_notice(ff_api *api, const char *name) {
    ff_session *session;
    LIST_FOREACH(session, &api->sessions, link) {
        if (mark(session, name)) {
            ff_websocket_wake(session->socket);
        }
    }
}
