// farframe upload, asset and scene: what a daemon keeps.
#include "clients/cli/commands/commands.h"
#include "clients/cli/local/draft.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/local/trees.h"
#include "clients/cli/remote/assets.h"
#include "clients/cli/remote/url.h"

static void warn_if_private(const ff_remote *remote) {
    if (ff_remote_is_private(remote)) {
        ff_warn(NULL, "without --server this only checks the input; nothing is kept");
    }
}

static bool upload_all(ff_remote *remote, const ff_arguments *arguments, ff_error *error) {
    warn_if_private(remote);
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->operands.count; i++) {
        cJSON *description =
            ff_upload(remote, ff_operand(arguments, i), ff_flag_text(arguments, "entry"), error);
        ok = description != NULL;
        if (ok && ff_flag_is_on(arguments, "json")) {
            ok = ff_write_json("-", NULL, description, error);
        } else if (ok) {
            ff_print("%s", ff_tree_get_text(description, "/id", ""));
        }
        cJSON_Delete(description);
    }
    return ok;
}

static bool run_upload(const ff_arguments *arguments, ff_error *error) {
    return ff_with_remote(arguments, 1, upload_all, error);
}

// Prints a line for each item of a paged collection, such as "scenes": its id if it has one, and
// its name.
static bool list(ff_remote *remote, const char *collection, ff_error *error) {
    cJSON *page = NULL;
    do {
        ff_buffer path = {0};
        ff_buffer_printf(&path, "/v1/%s", collection);
        ff_append_value(&path, "after", ff_json_member(page, "next"));
        cJSON_Delete(page);
        page = !path.failed || ff_fail_memory(error)
                   ? ff_remote_call_json(remote, &(ff_call){"GET", (char *)path.data}, error)
                   : NULL;
        ff_buffer_free(&path);
        FF_JSON_EACH(item, ff_json_member(page, collection)) {
            const char *id = ff_tree_get_text(item, "/id", "");
            const char *name = ff_tree_get_text(item, "/name", "");
            ff_print("%s%s%s", id, *id && *name ? " " : "", name);
        }
    } while (ff_json_member(page, "next"));
    bool ok = page != NULL;
    cJSON_Delete(page);
    return ok;
}

static bool read_document(ff_remote *remote, const char *path, ff_trees *trees, ff_bytes *body,
                          ff_error *error) {
    cJSON *document = ff_tree_adopt(trees, ff_file_read_object(path, error));
    if (!document ||
        !ff_upload_named_files(remote, document, ff_path_folder(&trees->arena, path), error)) {
        return false;
    }
    const char *text = ff_tree_format(trees, document);
    *body = ff_text_bytes(text ? text : "");
    return ff_trees_check(trees, error);
}

static bool show_answer(const ff_call *call, const ff_answer *answer, ff_trees *trees,
                        ff_error *error) {
    const char *revision = answer->etag + strspn(answer->etag, "W/") + 1;
    int length = *answer->etag ? (int)strcspn(revision, "\"") : 0;
    if (strcmp(call->method, "DELETE") == 0) {
        return true;
    }
    cJSON *json = ff_tree_adopt(trees, ff_json_parse(ff_buffer_bytes(&answer->body), NULL, error));
    if (!json) {
        return false;
    }
    if (strcmp(call->method, "GET") != 0) {
        FF_JSON_EACH(warning, ff_json_member(json, "warnings")) {
            ff_warn(NULL, ff_tree_get_text(warning, "", ""));
        }
        ff_print("%.*s", length, revision);
        return true;
    }
    if (length && strstr(call->path, "/scenes/")) {
        ff_note("revision %.*s", length, revision);
    }
    return ff_write_json("-", NULL, json, error);
}

static const char *method_of(const char *action) {
    static const char *const methods[] = {"GET", "PUT", "PATCH", "DELETE"};
    for (size_t i = 0; i < FF_COUNT(methods); i++) {
        if (strcasecmp(methods[i], action) == 0) {
            return methods[i];
        }
    }
    return NULL;
}

static bool act_on_item(ff_remote *remote, const ff_arguments *arguments, const char *collection,
                        ff_error *error) {
    ff_trees trees = {0};
    ff_buffer path = {0};
    ff_buffer_printf(&path, "/v1/%s/", collection);
    ff_append_escaped(&path, ff_operand(arguments, 1));
    if (ff_flag_is_on(arguments, "numbered") && strcmp(ff_operand(arguments, 0), "get") == 0) {
        ff_buffer_append_text(&path, "/numbered");
    }
    ff_call call = {method_of(ff_operand(arguments, 0)), (char *)path.data};
    const char *revision = ff_flag_text(arguments, "if-match");
    if (revision) {
        revision += *revision == '"';
        call.header = ff_arena_printf(&trees.arena, "If-Match: \"%.*s\"",
                                      (int)strcspn(revision, "\"\r\n"), revision);
    }
    const char *file = ff_operand(arguments, 2);
    ff_answer answer = {0};
    bool ok = ((!path.failed && (call.header || !revision)) || ff_fail_memory(error)) &&
              (!file || read_document(remote, file, &trees, &call.body, error)) &&
              ff_remote_call(remote, &call, &answer, error) &&
              show_answer(&call, &answer, &trees, error);
    ff_buffer_free(&answer.body);
    ff_buffer_free(&path);
    ff_trees_free(&trees);
    return ok;
}

static bool act(ff_remote *remote, const ff_arguments *arguments, ff_error *error) {
    const char *collection = arguments->command == &ff_scene_command ? "scenes" : "assets";
    warn_if_private(remote);
    return arguments->operands.count == 1 ? list(remote, collection, error)
                                          : act_on_item(remote, arguments, collection, error);
}

static bool run_action(const ff_arguments *arguments, ff_error *error) {
    const char *action = ff_operand(arguments, 0);
    // The form in the usage says how many operands the action takes.
    const char *form = strstr(arguments->command->usage, action);
    int length = (int)strcspn(form, "\n");
    size_t wanted = 1;
    for (int i = 0; i < length; i++) {
        wanted += form[i] == ' ';
    }
    if (arguments->operands.count != wanted) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "the form is 'farframe %s %.*s'",
                       arguments->command->name, length, form);
    }
    if (!ff_flag_text(arguments, "server") && strcmp(action, "put") != 0) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "%s %s needs --server: a private daemon starts empty",
                       arguments->command->name, action);
    }
    return ff_with_remote(arguments, 1, act, error);
}

static const ff_flag upload_flags[] = {
    FF_ENTRY_FLAG,
    FF_ROOT_FLAG,
    {"json", FF_FLAG_SWITCH, NULL, "Print each asset's whole description: bounds, parts and so on"},
    {0}};

const ff_command ff_upload_command = {
    "upload",
    "Put models, images, panoramas and fonts on a server",
    "FILE...",
    "Uploads each file and prints its id on a line. A model's textures and buffers go with it, and "
    "what the server has already is not sent again. Without --server the files are only checked.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .groups = {{"Upload", upload_flags}, FF_REMOTE_GROUPS},
    .examples = {"upload chair.gltf sky.hdr --server https://render.example",
                 "upload chair.glb --json"},
    .run = run_upload};

const ff_command ff_asset_command = {"asset",
                                     "List, describe or remove a server's assets",
                                     "list\nget ID\ndelete ID",
                                     "Works on what has been uploaded. list prints each id and its "
                                     "name. An asset that a stored scene uses cannot be removed.",
                                     "list|get|delete",
                                     .most_operands = 2,
                                     .groups = {{"Server", ff_server_flags}},
                                     .examples = {"asset list --server https://render.example"},
                                     .run = run_action};

static const ff_flag scene_flags[] = {
    {"if-match", FF_FLAG_TEXT, "REVISION", "Change the scene only if it is still at this revision"},
    {"numbered", FF_FLAG_SWITCH, NULL,
     "With get, add each node's automatic_id, so a copy keeps it"},
    FF_ROOT_FLAG,
    {0}};

const ff_command ff_scene_command = {
    "scene",
    "Store, patch, show or remove a server's scenes",
    "list\nget NAME\nput NAME FILE\npatch NAME FILE\ndelete NAME",
    "Works on stored scenes. FILE holds a scene or a merge patch, or is - for standard input. Its "
    "assets may be paths from that file, and are uploaded first. put and patch print the new "
    "revision.",
    "list|get|put|patch|delete",
    .most_operands = 3,
    .groups = {{"Scene", scene_flags}, FF_REMOTE_GROUPS},
    .examples = {"scene put kitchen kitchen.json --server https://render.example",
                 "scene patch kitchen move-chair.json --server https://render.example"},
    .run = run_action};
