#include "server/daemon/options.h"

#include <string.h>

#define AT(member) .offset = offsetof(ff_options, member)
#define LIMIT(group, name, usual, meaning)                                                         \
    {"max_" #name, FF_FLAG_COUNT, "N", meaning, AT(api.group.name), .fallback = (double)(usual)},
#define DOCUMENT_LIMIT(...) LIMIT(limits, __VA_ARGS__)
#define QUEUE_LIMIT(...) LIMIT(queue_limits, __VA_ARGS__)
#define SERVER_LIMIT(...) LIMIT(server_limits, __VA_ARGS__)
#define API_LIMIT(...) LIMIT(api_limits, __VA_ARGS__)
#define TIMEOUT(name, usual, meaning)                                                              \
    {#name,                                                                                        \
     FF_FLAG_SECONDS,                                                                              \
     "S",                                                                                          \
     "seconds " meaning,                                                                           \
     AT(api.server_limits.name),                                                                   \
     .fallback = (usual)},

// clang-format off
static const ff_flag FLAGS[] = {
    {"listen", FF_FLAG_TEXT, "ADDRESS",
     "HOST:PORT, where port 0 picks a free one, or unix:PATH for this user alone",
     AT(api.address), .text = "127.0.0.1:7373"},
    {"data-dir", FF_FLAG_TEXT, "DIR",
     "where assets and scenes are kept (default: $XDG_DATA_HOME/farframe)", AT(data_dir)},
    {"store", FF_FLAG_TEXT, "URL",
     "s3://BUCKET/PREFIX keeps them there, and the data directory is only a cache", AT(store)},
    {"copy-from", FF_FLAG_TEXT, "STORE",
     "copy this directory or s3:// URL into the store, and exit", AT(copy_from)},
    {"max-cache-bytes", FF_FLAG_COUNT, "N",
     "of all derived files: packs, baked environments and pictures",
     AT(cache_bytes), .fallback = (double)FF_DEFAULT_CACHE_BYTES},
    {"workers", FF_FLAG_COUNT, "N",
     "render processes (default: one a GPU, or one a core without a GPU)",
     AT(workers), .most = FF_MAX_WORKERS},
    {"no-spare-workers", FF_FLAG_SWITCH, NULL,
     "start no more for short views while long ones hold them all", AT(no_spare_workers)},
    {"device", FF_FLAG_WORDS, "SPEC",
     "an index, cuda:N, a UUID or software; repeatable (default: every GPU)", AT(devices)},
    {"require-gpu", FF_FLAG_SWITCH, NULL, "fail instead of rendering in software", AT(require_gpu)},
    {"software-video", FF_FLAG_SWITCH, NULL, "encode live video without the GPU",
     AT(software_video)},
    {"importers", FF_FLAG_COUNT, "N", "imports that run at once (default: one a core)",
     AT(importers)},
    {"token-file", FF_FLAG_TEXT, "FILE", "holds the token that allows everything", AT(token_file)},
    {"read-token-file", FF_FLAG_TEXT, "FILE", "holds a token that only renders and reads",
     AT(read_token_file)},
    {"insecure", FF_FLAG_SWITCH, NULL, "listen beyond loopback without a token", AT(api.insecure)},
    {"allow-origin", FF_FLAG_WORDS, "ORIGIN",
     "a web origin that may call the API, or *; repeatable", AT(api.access.origins)},
    {"allow-host", FF_FLAG_WORDS, "HOST",
     "another name of a loopback daemon without a token; repeatable", AT(api.access.hosts)},
    {"log-level", FF_FLAG_TEXT, "LEVEL", "debug, info, warning, error or quiet",
     AT(log_level), .text = "info"},
    {"exit-with-parent", FF_FLAG_SWITCH, NULL, "stop when the parent process ends",
     AT(exit_with_parent)},
    {"private", FF_FLAG_SWITCH, NULL,
     "for a throw-away data directory: skip fsync, and listen while workers start", AT(is_private)},
    FF_SERVER_TIMEOUTS(TIMEOUT)
    {"import-timeout", FF_FLAG_COUNT, "S", "seconds for one import",
     AT(api.import_timeout), .fallback = 300},
    {"drain-delay", FF_FLAG_SECONDS, "S",
     "seconds after SIGTERM in which /readyz fails but all is served (default: 0)",
     AT(drain_delay)},
    {"drain-timeout", FF_FLAG_SECONDS, "S", "seconds after those for running work to finish",
     AT(drain_timeout), .fallback = 20},
    FF_LIMITS(DOCUMENT_LIMIT)
    FF_QUEUE_LIMITS(QUEUE_LIMIT)
    FF_SERVER_LIMITS(SERVER_LIMIT)
    FF_API_LIMITS(API_LIMIT)
    {0}
};
// clang-format on

// The limits' names come from those of members, and so have underscores.
static const ff_flag *spell_flags(ff_arena *arena) {
    ff_flag *flags = ff_arena_copy(arena, FLAGS, sizeof FLAGS);
    for (ff_flag *flag = flags; flag && flag->name; flag++) {
        char *name = ff_arena_text(arena, flag->name);
        if (!name) {
            return NULL;
        }
        for (flag->name = name; (name = strchr(name, '_'));) {
            *name = '-';
        }
    }
    return flags;
}

// An origin that is copied from an address bar ends in a slash.
static bool set_words(ff_names *names, const cJSON *words, ff_arena *arena) {
    const char **items = FF_NEW(arena, const char *, (size_t)cJSON_GetArraySize(words));
    *names = (ff_names){items};
    for (const cJSON *word = words->child; items && word; word = word->next) {
        const char *text = word->valuestring;
        const int length = (int)strlen(text);
        if (length > 0 && !(items[names->count++] = ff_arena_printf(
                                arena, "%.*s", length - (text[length - 1] == '/'), text))) {
            return false;
        }
    }
    return items != NULL;
}

// False if there is no memory.
static bool set_member(ff_options *options, const ff_flag *flag, const ff_arguments *arguments,
                       ff_arena *arena) {
    void *member = (char *)options + flag->offset;
    const cJSON *value = ff_flag_value(arguments, flag->name);
    switch (flag->type) {
    case FF_FLAG_SWITCH:
        *(bool *)member = cJSON_IsTrue(value);
        return true;
    case FF_FLAG_COUNT:
        *(uint64_t *)member = (uint64_t)ff_flag_number(arguments, flag->name, flag->fallback);
        return true;
    case FF_FLAG_SECONDS:
        *(double *)member = ff_flag_number(arguments, flag->name, flag->fallback);
        return true;
    case FF_FLAG_WORDS:
        return !value || set_words(member, value, arena);
    default:
        *(const char **)member = value ? ff_arena_text(arena, value->valuestring) : flag->text;
        return !value || *(const char **)member;
    }
}

bool ff_options_read(ff_options *options, char **words, ff_arena *arena, ff_error *error) {
    *options = (ff_options){.flags = spell_flags(arena)};
    for (char **word = words; *word && !options->page; word++) {
        options->page = ff_page_for_flag(*word);
    }
    if (!options->flags || options->page) {
        return options->flags || ff_fail_memory(error);
    }
    const ff_command command = {"farframed", .groups = {{"Options", options->flags}}};
    ff_arguments arguments;
    bool read = ff_arguments_parse_for(&command, words, &arguments, error);
    for (const ff_flag *flag = options->flags; read && flag->name; flag++) {
        read = set_member(options, flag, &arguments, arena) || ff_fail_memory(error);
    }
    ff_arguments_free(&arguments);
    if (options->api.queue_limits.view_memory == 0) {
        options->api.queue_limits.view_memory = ff_default_view_memory();
    }
    return read;
}
