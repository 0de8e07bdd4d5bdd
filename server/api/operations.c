#include "server/api/operations.h"

#include "server/store/assets.h"
#include "server/system/budget.h"
#include "server/system/io.h"

enum { TINY_SCENE_BYTES = 8 << 10, TRUSTED_SECONDS = 1 };

bool ff_scope_may_block(ff_scope *scope, ff_error *error) {
    scope->needs_thread |= scope->on_loop;
    return !scope->on_loop || ff_fail(error, FF_ERR_BUSY, "this needs a thread");
}

bool ff_scope_may_use(ff_scope *scope, const ff_scene *scene, ff_error *error) {
    return ff_scene_size(scene) <= TINY_SCENE_BYTES || ff_scope_may_block(scope, error);
}

ff_scene *ff_scope_find_scene(ff_scope *scope, const char *name, ff_error *error) {
    const ff_scene_version *own =
        scope->ephemeral ? ff_map_get(scope->ephemeral, FF_KEY(name)) : NULL;
    if (own) {
        scope->revision = own->revision;
        return ff_scene_retain(own->scene);
    }
    if (!scope->on_loop) {
        return ff_store_get_scene(scope->api->store, name, &scope->revision, error);
    }
    ff_scene *scene = ff_store_peek_scene(scope->api->store, name, &scope->revision);
    return scene || ff_scope_may_block(scope, error) ? scene : NULL;
}

ff_scene *ff_scope_find_scene_to_draw(ff_scope *scope, const char *name, ff_error *error) {
    ff_scene *scene = ff_scope_find_scene(scope, name, error);
    return scene || scope->on_loop || error->code != FF_ERR_BUSY
               ? scene
               : ff_store_recall_scene(scope->api->store, name, &scope->revision);
}

static ff_scene *find_scene(void *context, const char *name, ff_error *error) {
    ff_scene *scene = ff_scope_find_scene_to_draw(context, name, error);
    if (scene && !ff_scope_may_use(context, scene, error)) {
        ff_scene_release(&scene);
    }
    return scene;
}

static bool find_asset(void *context, const char *id, ff_arena *arena, ff_asset_facts *facts,
                       ff_error *error) {
    ff_scope *scope = context;
    return ff_scope_may_block(scope, error) &&
           ((scope->assets_since > 0 &&
             ff_store_recall_asset(scope->api->store, id, scope->assets_since, arena, facts)) ||
            ff_store_find_asset(scope->api->store, id, arena, facts, error));
}

void ff_scope_trust_recent_assets(ff_scope *scope) {
    scope->assets_since = ff_monotonic_seconds() - TRUSTED_SECONDS;
}

ff_sources ff_scope_sources(ff_scope *scope) {
    return (ff_sources){&scope->api->desc.limits, find_asset, scope, find_scene, scope};
}

bool ff_plan_render(ff_scope *scope, const cJSON *json, ff_plan *plan, ff_error *error) {
    ff_sources sources = ff_scope_sources(scope);
    plan->request = ff_request_parse(json, &sources, error);
    plan->revision = scope->revision;
    return plan->request;
}

bool ff_plan_batch(ff_scope *scope, const cJSON *json, ff_bytes table, ff_plan *plan,
                   ff_error *error) {
    ff_sources sources = ff_scope_sources(scope);
    plan->request = ff_request_parse_batch(json, table, &sources, error);
    plan->revision = scope->revision;
    return plan->request;
}

bool ff_plan_update(ff_scope *scope, const cJSON *update, ff_plan *plan, ff_error *error) {
    if (!ff_scope_may_use(scope, plan->request->scene, error)) {
        return false;
    }
    ff_scope_trust_recent_assets(scope);
    ff_sources sources = ff_scope_sources(scope);
    ff_request *updated = ff_request_update(plan->request, update, &sources, error);
    if (updated) {
        ff_request_release(&plan->request);
        plan->request = updated;
    }
    return updated;
}

bool ff_plan_submit(ff_api *api, ff_plan *plan, ff_job_desc desc, ff_job **job, ff_error *error) {
    desc.request = plan->request;
    desc.revision = plan->request->scene_name ? plan->revision.text : NULL;
    plan->request = NULL;
    return ff_queue_submit(api->queue, &desc, job, error);
}

bool ff_change_scene(ff_api *api, ff_scene_verb verb, const ff_scene_change *change,
                     ff_scene_receipt *receipt, ff_error *error) {
    if (verb == FF_SCENE_DELETE) {
        return ff_store_delete_scene(api->store, change, error);
    }
    return verb == FF_SCENE_PUT ? ff_store_put_scene(api->store, change, receipt, error)
                                : ff_store_patch_scene(api->store, change, receipt, error);
}

void ff_write_receipt(ff_buffer *out, const char *name, const ff_scene_receipt *receipt) {
    ff_json_writer json = {out};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "name", name);
    ff_json_string(&json, "revision", receipt->revision.text);
    ff_json_bool(&json, "created", receipt->created);
    ff_json_begin_array(&json, "warnings");
    for (size_t at = 0; at < receipt->warnings.count; at++) {
        ff_json_string(&json, NULL, receipt->warnings.items[at]);
    }
    ff_json_end_array(&json);
    ff_json_end_object(&json);
}

cJSON *ff_json_take(ff_buffer *text, ff_error *error) {
    cJSON *json = !text->failed || ff_fail_memory(error)
                      ? ff_json_parse(ff_buffer_bytes(text), NULL, error)
                      : NULL;
    ff_buffer_free(text);
    return json;
}

bool ff_require_role(ff_role role, ff_role needed, ff_error *error) {
    return role >= needed || ff_fail(error, FF_ERR_FORBIDDEN, "this token only renders and reads");
}

bool ff_fail_draining(ff_error *error) {
    return ff_fail(error, FF_ERR_BUSY, "the daemon is shutting down");
}

uint64_t ff_unsent_bytes(const ff_api *api) {
    return api->batched_bytes + (api->server ? ff_server_get_stats(api->server).unsent_bytes : 0);
}

bool ff_require_room(const ff_api *api, size_t bytes, ff_error *error) {
    return ff_budget_admits(bytes, ff_unsent_bytes(api), api->desc.api_limits.unsent_bytes) ||
           ff_fail(error, FF_ERR_BUSY, "too many reply bytes are unread (--max-unsent-bytes)");
}

static void release_piece(void *piece) {
    ff_piece_release(piece);
}

ff_release ff_release_of(ff_piece *piece) {
    return (ff_release){release_piece, piece};
}
