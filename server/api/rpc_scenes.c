// The scene.* methods. A socket's ephemeral scene hides a stored one of the same name.
#include <stdlib.h>

#include "server/api/rpc.h"
#include "server/api/watcher.h"
#include "server/system/hex.h"

typedef struct {
    ff_scene_change change;
    bool ephemeral, numbered;
} scene_params;

// clang-format off
#define COMMON_FIELDS \
    {"name", FF_AT(scene_params, change.name), &ff_text_type, .required = true}, \
    {"ephemeral", FF_AT(scene_params, ephemeral), &ff_bool_type}
#define WRITE_FIELDS \
    COMMON_FIELDS, {"if_match", FF_AT(scene_params, change.if_match), &ff_text_type}
// clang-format on

static const ff_field get_fields[] = {COMMON_FIELDS,
                                      {"numbered", FF_AT(scene_params, numbered), &ff_bool_type}};
static const ff_field delete_fields[] = {WRITE_FIELDS};
static const ff_field put_fields[] = {
    WRITE_FIELDS, {"scene", FF_AT(scene_params, change.json), &ff_any_type, .required = true}};
static const ff_field patch_fields[] = {
    WRITE_FIELDS, {"patch", FF_AT(scene_params, change.json), &ff_any_type, .required = true}};

#define PARAMS(fields) (&(const ff_type){FF_STRUCT(scene_params, fields)})

static ff_scene_verb verb_of(const ff_rpc *rpc) {
    return rpc->method == &ff_scene_put_method     ? FF_SCENE_PUT
           : rpc->method == &ff_scene_patch_method ? FF_SCENE_PATCH
                                                   : FF_SCENE_DELETE;
}

static const char *name_of(const ff_rpc *rpc) {
    return ((const scene_params *)rpc->arguments)->change.name;
}

static ff_scene_version *find_own(const ff_rpc *rpc) {
    return ff_map_get(&rpc->session->scenes, FF_KEY(name_of(rpc)));
}

static bool is_ephemeral(const ff_rpc *rpc) {
    const scene_params *params = rpc->arguments;
    return params->ephemeral || (rpc->method != &ff_scene_put_method && find_own(rpc));
}

static bool check_name(ff_rpc *rpc) {
    if (!ff_scene_name_check(name_of(rpc), &rpc->error)) {
        return ff_fail_within(&rpc->error, "name");
    }
    return rpc->method == &ff_scene_put_method || find_own(rpc) || !is_ephemeral(rpc) ||
           ff_fail(&rpc->error, FF_ERR_NOT_FOUND, "this socket has no ephemeral scene \"%s\"",
                   name_of(rpc));
}

// Ephemeral scenes are the socket's own, so the read token may have them.
static bool prepare_change(ff_rpc *rpc) {
    const ff_session *session = rpc->session;
    const char *if_match = ((const scene_params *)rpc->arguments)->change.if_match;
    const ff_scene_version *own = find_own(rpc);
    if (!check_name(rpc)) {
        return false;
    }
    if (!is_ephemeral(rpc)) {
        rpc->heavy = true;
        rpc->lane = rpc->lane == FF_LANE_BULK ? FF_LANE_BULK : FF_LANE_DISK;
        return ff_require_role(session->role, FF_ROLE_WRITE, &rpc->error);
    }
    if (if_match && (!own || strcmp(if_match, own->revision.text) != 0)) {
        return ff_fail(&rpc->error, FF_ERR_STALE_REVISION,
                       "\"if_match\" is not the scene's revision");
    }
    uint64_t limit = session->api->desc.api_limits.socket_scenes;
    return own || session->scenes.count < limit ||
           ff_fail(&rpc->error, FF_ERR_OVER_LIMIT,
                   "this socket has %ju ephemeral scenes already (--max-socket-scenes)",
                   (uintmax_t)limit);
}

static bool change_own(ff_rpc *rpc, const cJSON *json, ff_scene_receipt *receipt) {
    const ff_scene_version *own = find_own(rpc);
    if (verb_of(rpc) == FF_SCENE_DELETE) {
        return true;
    }
    const ff_scene *before = verb_of(rpc) == FF_SCENE_PATCH ? own->scene : NULL;
    if (before && !ff_scope_may_use(&rpc->scope, before, &rpc->error)) {
        return false;
    }
    ff_scope_trust_recent_assets(&rpc->scope);
    ff_sources sources = ff_scope_sources(&rpc->scope);
    ff_scene *scene = before ? ff_scene_patch(before, json, &sources, &rpc->error)
                             : ff_scene_parse(json, &sources, &rpc->error);
    rpc->version.scene = scene;
    receipt->created = !own;
    return scene &&
           (!before || ff_scene_warn_of_patch(before, scene, &receipt->warnings, &rpc->error)) &&
           ff_hex_random(receipt->revision.text, FF_REVISION_LENGTH, &rpc->error);
}

static bool change(ff_rpc *rpc) {
    const ff_scene_change *change = &((const scene_params *)rpc->arguments)->change;
    ff_scene_receipt receipt = {0};
    bool changed = is_ephemeral(rpc) ? change_own(rpc, change->json, &receipt)
                                     : ff_change_scene(rpc->session->api, verb_of(rpc), change,
                                                       &receipt, &rpc->error);
    if (changed && change->json) {
        rpc->version.revision = receipt.revision;
        ff_write_receipt(&rpc->answer, change->name, &receipt);
    } else if (change->json && ff_code_status(rpc->error.code) == 422) {
        ff_error_prefix(&rpc->error, "%s", change->json->string);
    }
    return changed;
}

static void drop(const ff_session *session, ff_scene_version *version) {
    if (version) {
        ff_ledger_strike(&session->api->ledger, (ff_holding){version->scene});
        ff_dispose_scene(session->api->loop, &version->scene);
        free(version);
    }
}

void ff_session_drop_scenes(ff_session *session) {
    size_t cursor = 0;
    for (ff_scene_version *version; (version = ff_map_next(&session->scenes, &cursor));) {
        drop(session, version);
    }
    ff_map_free(&session->scenes);
}

// The call is left with the version that it replaces.
static bool keep_own(ff_rpc *rpc) {
    ff_session *session = rpc->session;
    ff_api *api = session->api;
    ff_scene_version *kept = find_own(rpc);
    ff_holding coming = {rpc->version.scene};
    if (!ff_ledger_replace(&api->ledger, coming, (ff_holding){kept ? kept->scene : NULL},
                           api->desc.api_limits.ephemeral_bytes, &rpc->error)) {
        return false;
    }
    if (!kept) {
        kept = calloc(1, sizeof *kept);
        if (!kept || !ff_map_put(&session->scenes, FF_KEY(name_of(rpc)), kept)) {
            free(kept);
            ff_ledger_strike(&api->ledger, coming);
            return ff_fail_memory(&rpc->error);
        }
    }
    ff_scene_version old = *kept;
    *kept = rpc->version;
    rpc->version = old;
    return true;
}

static bool commit_change(ff_rpc *rpc) {
    ff_session *session = rpc->session;
    bool stored = !is_ephemeral(rpc);
    if (!rpc->version.scene) {
        drop(session, ff_map_remove(&session->scenes, FF_KEY(name_of(rpc))));
    } else if (!keep_own(rpc)) {
        return false;
    }
    if (stored) {
        ff_watcher_notice(session->api, name_of(rpc));
    } else {
        ff_watcher_notice_own(session, name_of(rpc));
    }
    return true;
}

// Numbering reads every node's JSON.
static bool prepare_get(ff_rpc *rpc) {
    rpc->lane = ((const scene_params *)rpc->arguments)->numbered ? FF_LANE_BULK : rpc->lane;
    return check_name(rpc);
}

static bool get(ff_rpc *rpc) {
    ff_scene *scene = ff_scope_may_block(&rpc->scope, &rpc->error)
                          ? ff_scope_find_scene(&rpc->scope, name_of(rpc), &rpc->error)
                          : NULL;
    if (!scene) {
        return false;
    }
    ff_json_writer json = {&rpc->answer};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "name", name_of(rpc));
    ff_json_string(&json, "revision", rpc->scope.revision.text);
    const scene_params *params = rpc->arguments;
    (params->numbered ? ff_scene_write_numbered : ff_scene_write)(scene, &json, "scene");
    ff_json_end_object(&json);
    ff_scene_release(&scene);
    return true;
}

static bool check_room(ff_rpc *rpc) {
    return ff_require_room(rpc->session->api, rpc->answer.size, &rpc->error);
}

const ff_method ff_scene_put_method = {"scene.put", PARAMS(put_fields), prepare_change, change,
                                       commit_change};
const ff_method ff_scene_patch_method = {"scene.patch", PARAMS(patch_fields), prepare_change,
                                         change, commit_change};
const ff_method ff_scene_delete_method = {"scene.delete", PARAMS(delete_fields), prepare_change,
                                          change, commit_change};
const ff_method ff_scene_get_method = {"scene.get", PARAMS(get_fields), prepare_get, get,
                                       check_room};
