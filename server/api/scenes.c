// The routes of /v1/scenes/{name}.
#include "server/api/call.h"
#include "server/api/warnings.h"
#include "server/api/watcher.h"

static bool read_as(ff_call *call,
                    void (*write)(const ff_scene *, ff_json_writer *, const char *)) {
    const ff_head *head = &call->exchange->head;
    ff_scope scope = {.api = call->api};
    ff_scene *scene = ff_scope_find_scene(&scope, call->arguments[0], &call->error);
    if (!scene) {
        return false;
    }
    memcpy(call->tag, scope.revision.text, sizeof scope.revision.text);
    bool wanted = !ff_head_header(head, "If-Match") || ff_head_has_tag(head, "If-Match", call->tag);
    if (wanted && !ff_call_is_cached(call)) {
        write(scene, &(ff_json_writer){&call->reply}, NULL);
    }
    ff_scene_release(&scene);
    return wanted || ff_fail(&call->error, FF_ERR_STALE_REVISION,
                             "If-Match does not name the current revision, \"%s\"", call->tag);
}

static bool read_scene(ff_call *call) {
    return read_as(call, ff_scene_write);
}

void ff_handle_get_scene(ff_call *call) {
    ff_call_run(call, FF_LANE_QUICK, read_scene, ff_call_reply);
}

static bool read_numbered_scene(ff_call *call) {
    return read_as(call, ff_scene_write_numbered);
}

void ff_handle_get_numbered_scene(ff_call *call) {
    ff_call_run(call, FF_LANE_BULK, read_numbered_scene, ff_call_reply);
}

static bool apply(ff_call *call, ff_scene_verb verb, const cJSON *json) {
    const ff_head *head = &call->exchange->head;
    ff_scene_change change = {call->arguments[0], json, ff_head_header(head, "If-Match"),
                              ff_head_header(head, "If-None-Match")};
    ff_scene_receipt *receipt = FF_NEW(&call->arena, ff_scene_receipt, 1);
    call->state = receipt;
    if (!receipt) {
        return ff_fail_memory(&call->error);
    }
    if (!ff_change_scene(call->api, verb, &change, receipt, &call->error)) {
        return false;
    }
    call->status = verb == FF_SCENE_DELETE ? 204 : receipt->created ? 201 : 200;
    memcpy(call->tag, receipt->revision.text, sizeof receipt->revision.text);
    ff_write_receipt(&call->reply, change.name, receipt);
    return true;
}

static bool apply_body(ff_call *call, ff_scene_verb verb) {
    cJSON *json = ff_json_parse(ff_buffer_bytes(&call->exchange->body), &call->api->desc.limits,
                                &call->error);
    bool applied = json && apply(call, verb, json);
    cJSON_Delete(json);
    return applied;
}

static bool write_scene(ff_call *call) {
    return apply_body(call,
                      strcmp(call->route->method, "PUT") == 0 ? FF_SCENE_PUT : FF_SCENE_PATCH);
}

static bool delete_scene(ff_call *call) {
    return apply(call, FF_SCENE_DELETE, NULL);
}

static void announce(ff_call *call) {
    const ff_patch_warnings *warnings = &((const ff_scene_receipt *)call->state)->warnings;
    const char *texts[FF_MOST_PATCH_WARNINGS];
    for (size_t at = 0; at < warnings->count; at++) {
        texts[at] = warnings->items[at];
    }
    ff_add_warning_headers(call->exchange, NULL, (ff_names){texts, warnings->count});
    ff_watcher_notice(call->api, call->arguments[0]);
    ff_call_reply(call);
}

static void on_body(ff_call *call) {
    bool large = ff_lane_for(call->exchange->body.size) == FF_LANE_BULK;
    ff_call_run(call, large ? FF_LANE_BULK : FF_LANE_DISK, write_scene, announce);
}

void ff_handle_write_scene(ff_call *call) {
    ff_call_collect(call, true, on_body);
}

void ff_handle_delete_scene(ff_call *call) {
    ff_call_run(call, FF_LANE_DISK, delete_scene, announce);
}
