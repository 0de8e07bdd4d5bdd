#include "server/daemon/option_table.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "server/daemon/options.h"

#define AT(member) offsetof(ff_options, member)
#define LIMIT(group, name, fallback, meaning)                                                      \
    {"max_" #name, FF_OPTION_COUNT, AT(api.group.name), "N", meaning, (double)(fallback)},
#define DOCUMENT_LIMIT(...) LIMIT(limits, __VA_ARGS__)
#define QUEUE_LIMIT(...) LIMIT(queue_limits, __VA_ARGS__)
#define SERVER_LIMIT(...) LIMIT(server_limits, __VA_ARGS__)
#define API_LIMIT(...) LIMIT(api_limits, __VA_ARGS__)
#define TIMEOUT(name, fallback, meaning)                                                           \
    {#name, FF_OPTION_SECONDS, AT(api.server_limits.name), "S", "seconds " meaning, fallback},

// clang-format off
const ff_option ff_option_table[] = {
    {"listen", FF_OPTION_TEXT, AT(api.address), "ADDRESS",
     "HOST:PORT, where port 0 picks a free one, or unix:PATH for this user alone",
     .text = "127.0.0.1:7373"},
    {"data_dir", FF_OPTION_TEXT, AT(data_dir), "DIR",
     "where assets and scenes are kept (default: $XDG_DATA_HOME/farframe)"},
    {"store", FF_OPTION_TEXT, AT(store), "URL",
     "s3://BUCKET/PREFIX keeps them there, and the data directory is only a cache"},
    {"copy_from", FF_OPTION_TEXT, AT(copy_from), "STORE",
     "copy this directory or s3:// URL into the store, and exit"},
    {"max_cache_bytes", FF_OPTION_COUNT, AT(cache_bytes), "N",
     "of all derived files: packs, baked environments and pictures", (double)FF_DEFAULT_CACHE_BYTES},
    {"workers", FF_OPTION_COUNT, AT(workers), "N",
     "render processes (default: one a GPU, or one a core without a GPU)"},
    {"device", FF_OPTION_LIST, AT(devices), "SPEC",
     "an index, cuda:N, a UUID or software; repeatable (default: every GPU)"},
    {"require_gpu", FF_OPTION_SWITCH, AT(require_gpu), "", "fail instead of rendering in software"},
    {"software_video", FF_OPTION_SWITCH, AT(software_video), "", "encode live video without the GPU"},
    {"importers", FF_OPTION_COUNT, AT(importers), "N", "imports that run at once (default: one a core)"},
    {"token_file", FF_OPTION_TEXT, AT(token_file), "FILE", "holds the token that allows everything"},
    {"read_token_file", FF_OPTION_TEXT, AT(read_token_file), "FILE",
     "holds a token that only renders and reads"},
    {"insecure", FF_OPTION_SWITCH, AT(api.insecure), "", "listen beyond loopback without a token"},
    {"allow_origin", FF_OPTION_LIST, AT(api.access.origins), "ORIGIN",
     "a web origin that may call the API, or *; repeatable"},
    {"allow_host", FF_OPTION_LIST, AT(api.access.hosts), "HOST",
     "another name of a loopback daemon without a token; repeatable"},
    {"log_level", FF_OPTION_TEXT, AT(log_level), "LEVEL", "debug, info, warning, error or quiet",
     .text = "info"},
    {"exit_with_parent", FF_OPTION_SWITCH, AT(exit_with_parent), "", "stop when the parent process ends"},
    {"private", FF_OPTION_SWITCH, AT(is_private), "",
     "for a throw-away data directory: skip fsync, and listen while workers start"},
    FF_SERVER_TIMEOUTS(TIMEOUT)
    {"import_timeout", FF_OPTION_COUNT, AT(api.import_timeout), "S", "seconds for one import", 300},
    {"drain_delay", FF_OPTION_SECONDS, AT(drain_delay), "S",
     "seconds after SIGTERM in which /readyz fails but all is served (default: 0)"},
    {"drain_timeout", FF_OPTION_SECONDS, AT(drain_timeout), "S",
     "seconds after those for running work to finish", 20},
    FF_LIMITS(DOCUMENT_LIMIT)
    FF_QUEUE_LIMITS(QUEUE_LIMIT)
    FF_SERVER_LIMITS(SERVER_LIMIT)
    FF_API_LIMITS(API_LIMIT)
};
// clang-format on

const size_t ff_option_count = FF_COUNT(ff_option_table);
_Static_assert(FF_COUNT(ff_option_table) <= FF_MOST_OPTIONS, "raise FF_MOST_OPTIONS");

const char *ff_option_flag(const ff_option *row, char name[FF_OPTION_NAME_SIZE]) {
    snprintf(name, FF_OPTION_NAME_SIZE, "--%s", row->name);
    for (char *at = name; (at = strchr(at, '_'));) {
        *at = '-';
    }
    return name;
}

const char *ff_option_variable(const ff_option *row, char name[FF_OPTION_NAME_SIZE]) {
    snprintf(name, FF_OPTION_NAME_SIZE, "FARFRAME_%s", row->name);
    for (char *at = name; *at; at++) {
        *at = (char)toupper((unsigned char)*at);
    }
    return name;
}
