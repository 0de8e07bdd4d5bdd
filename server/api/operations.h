// What HTTP, JSON-RPC and Drake's protocol all do. Any thread, unless it says otherwise.
#pragma once

#include "protocol/base/map.h"
#include "server/api/state.h"
#include "server/queue/dispose.h"
#include "server/store/scenes.h"

enum {
    FF_TINY_JSON_BYTES = 2048,      // costs less to read than to hand to a thread
    FF_SMALL_JSON_BYTES = 256 << 10 // takes a few milliseconds at most
};

typedef struct {
    ff_scene *scene;
    ff_revision revision;
} ff_scene_version;

// Where names are looked up.
typedef struct {
    ff_api *api;
    const ff_map *ephemeral; // of ff_scene_version, which hide stored scenes; may be NULL
    bool on_loop;            // whatever could block fails instead, to be done again on a thread
    bool needs_thread;       // it has failed for that reason
    ff_revision revision;    // of the scene that was found last
    double assets_since;     // unless 0, an asset that was seen since then is not looked for again
} ff_scope;

// A request that is ready for the queue.
typedef struct {
    ff_request *request;
    ff_revision revision; // empty for an inline scene
} ff_plan;

typedef enum { FF_SCENE_PUT, FF_SCENE_PATCH, FF_SCENE_DELETE } ff_scene_verb;

// A new reference, or NULL. Sets the scope's `revision`.
ff_scene *ff_scope_find_scene(ff_scope *scope, const char *name, ff_error *error);
// The same, but while a bucket is away the last one that was seen will do.
ff_scene *ff_scope_find_scene_to_draw(ff_scope *scope, const char *name, ff_error *error);
ff_sources ff_scope_sources(ff_scope *scope);
// For changes that come many times a second, each of which would wait for a bucket.
void ff_scope_trust_recent_assets(ff_scope *scope);
// Fails if the scope may not block.
bool ff_scope_may_block(ff_scope *scope, ff_error *error);
// The same, unless the scene is tiny. A patch of a few bytes can name a node of many megabytes.
bool ff_scope_may_use(ff_scope *scope, const ff_scene *scene, ff_error *error);

bool ff_plan_render(ff_scope *scope, const cJSON *json, ff_plan *plan, ff_error *error);
bool ff_plan_batch(ff_scope *scope, const cJSON *json, ff_bytes table, ff_plan *plan,
                   ff_error *error);
// Merges an update into the request of a stream. A failure leaves the plan as it was.
bool ff_plan_update(ff_scope *scope, const cJSON *update, ff_plan *plan, ff_error *error);
// Loop thread only. The job takes the plan's reference over, even if it is refused.
bool ff_plan_submit(ff_api *api, ff_plan *plan, ff_job_desc desc, ff_job **job, ff_error *error);

// Writes to the store. Afterwards, on the loop, tell the streams with ff_watcher_notice.
bool ff_change_scene(ff_api *api, ff_scene_verb verb, const ff_scene_change *change,
                     ff_scene_receipt *receipt, ff_error *error);
// Appends {"name", "revision", "created", "warnings"}.
void ff_write_receipt(ff_buffer *out, const char *name, const ff_scene_receipt *receipt);

// Parses and frees JSON that was written to the buffer.
cJSON *ff_json_take(ff_buffer *text, ff_error *error);

bool ff_require_role(ff_role role, ff_role needed, ff_error *error);
bool ff_fail_draining(ff_error *error);
// Loop thread only. Replies that are in memory and take no credit, as frames do.
uint64_t ff_unsent_bytes(const ff_api *api);
// Whether a reply of that size may join them. Only for calls that have changed nothing.
bool ff_require_room(const ff_api *api, size_t bytes, ff_error *error);
// For the write that sends the piece.
ff_release ff_release_of(ff_piece *piece);

static inline ff_lane ff_lane_for(size_t json_bytes) {
    return json_bytes <= FF_SMALL_JSON_BYTES ? FF_LANE_QUICK : FF_LANE_BULK;
}
