// Tells streams that their scenes may have changed. This daemon's own writes are announced at once;
// those of others that share the store are found by a timer, which runs only while a stream shows a
// stored scene or waits for the queue. Loop thread only.
#pragma once

#include "server/api/session.h"

// Its `data` is the API. NULL if there is no memory.
uv_timer_t *ff_watcher_create(ff_api *api);
void ff_watcher_destroy(uv_timer_t **watcher);

// Some stream may need the timer.
void ff_watcher_wake(ff_api *api);
// A stored scene has been written or deleted.
void ff_watcher_notice(ff_api *api, const char *name);
// One of the session's ephemeral scenes has. Its streams look at their next chance.
void ff_watcher_notice_own(ff_session *session, const char *name);
