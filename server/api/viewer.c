// The browser viewer's files, which are built into the daemon.
#include "protocol/base/embedded.h"
#include "server/api/call.h"

extern const ff_embedded ff_viewer_files[];

static const char POLICY[] = "default-src 'none'; script-src 'self'; style-src 'self'; "
                             "font-src 'self'; img-src 'self' blob: data:; connect-src 'self'; "
                             "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static const char *media_type(const char *name) {
    static const ff_pair types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < FF_COUNT(types); i++) {
        if (strcmp(extension, types[i].name) == 0) {
            return types[i].value;
        }
    }
    return "application/octet-stream";
}

void ff_handle_viewer(ff_call *call) {
    const char *name = call->arguments[0] ? call->arguments[0] : "index.html";
    const ff_embedded *file = ff_embedded_find(ff_viewer_files, name);
    if (!file) {
        ff_call_refuse(call, FF_ERR_NOT_FOUND, "the viewer has no file %s", name);
        return;
    }
    call->type = media_type(name);
    ff_buffer_append(&call->reply, file->bytes.data, file->bytes.size);
    ff_call_tag(call, file->bytes);
    ff_exchange_header(call->exchange, "Content-Security-Policy", "%s", POLICY);
    ff_exchange_header(call->exchange, "Referrer-Policy", "no-referrer");
    ff_call_reply(call);
}
