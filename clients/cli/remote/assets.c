#include "clients/cli/remote/assets.h"

#include <stdio.h>
#include <string.h>

#include "clients/cli/local/camera_info.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/local/trees.h"
#include "clients/cli/remote/url.h"
#include "protocol/base/map.h"

static cJSON *describe(ff_remote *remote, const char *id, ff_error *error) {
    char path[sizeof "/v1/assets/" + FF_ASSET_ID_LENGTH];
    snprintf(path, sizeof path, "/v1/assets/%s", id);
    return ff_remote_call_json(remote, &(ff_call){"GET", path}, error);
}

static cJSON *send_bundle(ff_remote *remote, const ff_bundle *bundle, ff_error *error) {
    ff_buffer path = {0};
    ff_buffer_append_text(&path, "/v1/assets");
    ff_append_parameter(&path, "name", bundle->name);
    ff_append_parameter(&path, "entry", bundle->entry);
    ff_bytes body = bundle->body.bytes.size ? bundle->body.bytes : ff_text_bytes("");
    ff_call call = {"POST", (char *)path.data, body, "application/octet-stream"};
    cJSON *description = NULL;
    if (!path.failed || ff_fail_memory(error)) {
        description = ff_remote_call_json(remote, &call, error);
    }
    ff_buffer_free(&path);
    return description;
}

static cJSON *accept_description(cJSON *description, const char *subject, ff_error *error) {
    if (description && !ff_is_asset_id(ff_tree_get_text(description, "/id", ""))) {
        cJSON_Delete(description);
        description = NULL;
        ff_error_set(error, FF_ERR_INTERNAL, "the server's reply has no asset id");
    }
    if (!description && error->code != FF_ERR_BUSY && error->code != FF_ERR_UNAUTHORIZED) {
        ff_fail_about(error, subject);
    }
    FF_JSON_EACH(warning, ff_json_member(description, "warnings")) {
        ff_warn(subject, ff_tree_get_text(warning, "", ""));
    }
    return description;
}

cJSON *ff_upload_bundle(ff_remote *remote, const ff_bundle *bundle, const char *subject,
                        ff_error *error) {
    cJSON *description = NULL;
    // A private daemon starts empty, so hashing could save nothing.
    bool is_new = ff_remote_is_private(remote);
    if (!is_new) {
        ff_asset_id id;
        ff_bundle_id(bundle, id);
        description = describe(remote, id, error);
        is_new = !description && error->code == FF_ERR_NOT_FOUND;
    }
    return accept_description(is_new ? send_bundle(remote, bundle, error) : description, subject,
                              error);
}

cJSON *ff_upload(ff_remote *remote, const char *source, const char *entry, ff_error *error) {
    if (ff_is_asset_id(source) && !ff_path_is_file(source)) {
        return accept_description(describe(remote, source, error), source, error);
    }
    ff_bundle bundle;
    cJSON *description = NULL;
    if (ff_bundle_open(source, &(ff_bundle_desc){entry, ff_remote_root(remote)}, &bundle, error)) {
        description = ff_upload_bundle(remote, &bundle, source, error);
    }
    ff_bundle_close(&bundle);
    return description;
}

bool ff_upload_for_id(ff_remote *remote, const char *source, const char *entry, ff_asset_id id,
                      ff_error *error) {
    cJSON *description = ff_upload(remote, source, entry, error);
    snprintf(id, sizeof(ff_asset_id), "%s", ff_tree_get_text(description, "/id", ""));
    cJSON_Delete(description);
    return *id != '\0';
}

bool ff_asset_bounds(const cJSON *description, ff_box *bounds) {
    const cJSON *corners = ff_json_member(description, "bounds");
    return ff_tree_read_numbers(cJSON_GetArrayItem(corners, 0), bounds->min.at, 3) &&
           ff_tree_read_numbers(cJSON_GetArrayItem(corners, 1), bounds->max.at, 3);
}

typedef struct {
    ff_remote *remote;
    const char *folder;
    ff_arena arena;
    ff_map ids; // by the path as it is written
    ff_error *error;
} walk;

static bool is_asset_field(const char *key) {
    const char *suffix = strrchr(key, '_');
    return strcmp(key, "asset") == 0 || strcmp(key, "image") == 0 || strcmp(key, "font") == 0 ||
           strcmp(key, "atlas") == 0 || strcmp(suffix ? suffix + 1 : key, "texture") == 0;
}

static const char *upload_once(walk *w, const char *written) {
    char *id = ff_map_get(&w->ids, FF_KEY(written));
    if (id) {
        return id;
    }
    char *path = ff_path_resolve(&w->arena, w->folder, written);
    id = FF_NEW(&w->arena, char, sizeof(ff_asset_id));
    bool has_room =
        (path && id && ff_map_put(&w->ids, FF_KEY(written), id)) || ff_fail_memory(w->error);
    return has_room && ff_upload_for_id(w->remote, path, NULL, id, w->error) ? id : NULL;
}

static bool visit(walk *w, cJSON *value, bool is_asset) {
    if (is_asset && cJSON_IsString(value) && *value->valuestring &&
        !ff_is_asset_id(value->valuestring)) {
        const char *id = upload_once(w, value->valuestring);
        return id && (cJSON_SetValuestring(value, id) || ff_fail_memory(w->error));
    }
    if (cJSON_IsObject(value) && cJSON_IsString(ff_json_member(value, "camera_info"))) {
        return ff_expand_camera_info(value, w->folder, w->error);
    }
    size_t index = 0;
    for (cJSON *member = value->child; member; member = member->next, index++) {
        const char *key = cJSON_IsObject(value) ? member->string : NULL;
        bool inherits = !key || strcmp(key, "choice") == 0;
        if (!visit(w, member, inherits ? is_asset : is_asset_field(key))) {
            return key ? ff_fail_within(w->error, "%s", key)
                       : ff_fail_within(w->error, "%zu", index);
        }
    }
    return true;
}

bool ff_upload_named_files(ff_remote *remote, cJSON *document, const char *folder,
                           ff_error *error) {
    walk w = {.remote = remote, .folder = folder, .error = error};
    // A request's tag is the user's own data.
    cJSON *tag = cJSON_DetachItemFromObjectCaseSensitive(document, "tag");
    bool ok = (folder || ff_fail_memory(error)) && visit(&w, document, false);
    if (tag && !cJSON_AddItemToObject(document, "tag", tag)) {
        cJSON_Delete(tag);
        ok = ff_fail_memory(error);
    }
    ff_map_free(&w.ids);
    ff_arena_free(&w.arena);
    return ok;
}
