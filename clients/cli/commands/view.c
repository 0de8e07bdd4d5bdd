// farframe view.
#include "clients/cli/commands/browser.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/assets.h"
#include "clients/cli/remote/url.h"
#include "protocol/base/unix_address.h"

enum { BROWSER_START_SECONDS = 30 };

static const ff_flag flags[] = {
    FF_ENTRY_FLAG,
    FF_ROOT_FLAG,
    {"open", FF_FLAG_SWITCH, NULL, "Start $BROWSER or xdg-open; --no-open only prints the address"},
    {0}};

static bool show(ff_remote *remote, const ff_arguments *arguments, ff_error *error) {
    const char *model = ff_operand(arguments, 0);
    ff_asset_id id;
    const char *base = ff_remote_url(remote, error);
    if (!base ||
        (model && !ff_upload_for_id(remote, model, ff_flag_text(arguments, "entry"), id, error))) {
        return false;
    }
    // A fragment is written like a query, but a browser never sends it.
    ff_buffer address = {0};
    ff_buffer_printf(&address, "%s/", base);
    size_t fragment = address.size;
    ff_append_parameter(&address, "asset", model ? id : NULL);
    ff_append_parameter(&address, "name", model ? ff_path_name(model) : NULL);
    ff_append_parameter(&address, "token", ff_remote_token(remote));
    bool ok = !address.failed || ff_fail_memory(error);
    if (ok) {
        address.data[fragment] = address.size > fragment ? '#' : '\0';
        ff_print("%s", (char *)address.data);
        if (!cJSON_IsFalse(ff_flag_value(arguments, "open"))) {
            // Without a private daemon this command ends before the browser has started.
            unsigned seconds = ff_remote_is_private(remote) ? 0 : BROWSER_START_SECONDS;
            ok = ff_open_browser((char *)address.data, ff_remote_token(remote) != NULL, seconds,
                                 error);
        }
    }
    ff_buffer_free(&address);
    if (ok && ff_remote_is_private(remote)) {
        ff_note("serving the viewer; press Ctrl-C to stop");
        ok = ff_remote_serve(remote, error);
    }
    return ok;
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    const char *server = ff_flag_text(arguments, "server");
    if (server && ff_unix_path_of(server)) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "a browser cannot reach the Unix socket %s",
                       server);
    }
    ff_remote *remote =
        ff_remote_open_with(arguments, 1, (ff_private_daemon_desc){.for_browser = true}, error);
    bool ok = remote && show(remote, arguments, error);
    ff_remote_close(&remote);
    return ok;
}

const ff_command ff_view_command = {
    "view",
    "Look at a model in the browser",
    "[MODEL]",
    "Uploads the model, prints the viewer's address and opens it. The address holds the token, "
    "so the browser gets it through a file that only you can read. A private daemon serves it "
    "until Ctrl-C; with --server the command ends at once.",
    .most_operands = 1,
    .groups = {{"Viewer", flags}, FF_REMOTE_GROUPS},
    .examples = {"view chair.glb", "view scan.ply --server https://render.example --no-open"},
    .run = run};
