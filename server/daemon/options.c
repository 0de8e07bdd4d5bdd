#include "server/daemon/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/fields/complain.h"

enum { NAME_SIZE = 64, HELP_COLUMN = 30, LONGEST_SECONDS = 365 * 86400 };

typedef enum { SWITCH, TEXT, LIST, COUNT, SECONDS } option_kind;

typedef struct {
    const char *name; // with underscores where the flag has dashes
    option_kind kind;
    size_t offset;
    const char *placeholder;
    const char *help;
    double fallback;  // of a number; a count whose default is 0 may be 0
    const char *text; // the default of a text
} option;

#define AT(member) offsetof(ff_options, member)
#define LIMIT(group, name, fallback, meaning)                                                      \
    {"max_" #name, COUNT, AT(api.group.name), "N", meaning, (double)(fallback)},
#define DOCUMENT_LIMIT(...) LIMIT(limits, __VA_ARGS__)
#define QUEUE_LIMIT(...) LIMIT(queue_limits, __VA_ARGS__)
#define SERVER_LIMIT(...) LIMIT(server_limits, __VA_ARGS__)
#define API_LIMIT(...) LIMIT(api_limits, __VA_ARGS__)
#define TIMEOUT(name, fallback, meaning)                                                           \
    {#name, SECONDS, AT(api.server_limits.name), "S", "seconds " meaning, fallback},

// clang-format off
static const option OPTIONS[] = {
    {"listen", TEXT, AT(api.address), "HOST:PORT", "where to listen; port 0 picks a free one",
     .text = "127.0.0.1:7373"},
    {"data_dir", TEXT, AT(data_dir), "DIR",
     "where assets and scenes are kept (default: $XDG_DATA_HOME/farframe)"},
    {"workers", COUNT, AT(workers), "N",
     "render processes (default: one a GPU, or one a core without a GPU)"},
    {"device", LIST, AT(devices), "SPEC",
     "an index, cuda:N, a UUID or software; repeatable (default: every GPU)"},
    {"require_gpu", SWITCH, AT(require_gpu), "", "fail instead of rendering in software"},
    {"importers", COUNT, AT(importers), "N", "imports that run at once (default: one a core)"},
    {"token_file", TEXT, AT(token_file), "FILE", "holds the token that allows everything"},
    {"read_token_file", TEXT, AT(read_token_file), "FILE",
     "holds a token that only renders and reads"},
    {"insecure", SWITCH, AT(api.insecure), "", "listen beyond loopback without a token"},
    {"allow_origin", LIST, AT(api.access.origins), "ORIGIN",
     "a web origin that may call the API, or *; repeatable"},
    {"allow_host", LIST, AT(api.access.hosts), "HOST",
     "another name of a loopback daemon without a token; repeatable"},
    {"log_level", TEXT, AT(log_level), "LEVEL", "debug, info, warning, error or quiet",
     .text = "info"},
    {"exit_with_parent", SWITCH, AT(exit_with_parent), "", "stop when the parent process ends"},
    {"private", SWITCH, AT(is_private), "",
     "for a throw-away data directory: skip fsync, and listen while workers start"},
    FF_SERVER_TIMEOUTS(TIMEOUT)
    {"import_timeout", COUNT, AT(import_timeout), "S", "seconds for one import", 300},
    {"drain_delay", SECONDS, AT(drain_delay), "S",
     "seconds after SIGTERM in which /readyz fails but all is served (default: 0)"},
    {"drain_timeout", SECONDS, AT(drain_timeout), "S",
     "seconds after those for running work to finish", 20},
    FF_LIMITS(DOCUMENT_LIMIT)
    FF_QUEUE_LIMITS(QUEUE_LIMIT)
    FF_SERVER_LIMITS(SERVER_LIMIT)
    FF_API_LIMITS(API_LIMIT)
};
// clang-format on

static const char SIZE_SUFFIXES[] = "KMGT";

static const char *flag_name(const option *row, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "--%s", row->name);
    for (char *at = name; (at = strchr(at, '_'));) {
        *at = '-';
    }
    return name;
}

static const char *variable_name(const option *row, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "FARFRAME_%s", row->name);
    for (char *at = name; *at; at++) {
        *at = (char)toupper((unsigned char)*at);
    }
    return name;
}

static bool is_one_of(const char *text, const char *const words[4]) {
    for (size_t i = 0; i < 4; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool read_switch(const char *text, bool *value) {
    *value = is_one_of(text, (const char *const[]){"1", "true", "yes", "on"});
    return *value || is_one_of(text, (const char *const[]){"0", "false", "no", "off"});
}

// "64", "64M", "64Mi", "64MB" and "64MiB". Counts stay exact as JSON numbers.
static bool read_count(const char *text, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    const char *suffix = *end ? strchr(SIZE_SUFFIXES, toupper((unsigned char)*end)) : NULL;
    unsigned shift = suffix ? 10 * (unsigned)(suffix - SIZE_SUFFIXES + 1) : 0;
    bool ends_well = suffix ? is_one_of(end + 1, (const char *const[]){"", "i", "B", "iB"}) : !*end;
    if (!isdigit((unsigned char)*text) || errno || !ends_well || *value > (1ULL << 53) >> shift) {
        return false;
    }
    *value <<= shift;
    return true;
}

static bool read_seconds(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end > text && !*end && *value >= 0 && *value <= LONGEST_SECONDS;
}

// Items are separated by commas. An origin copied from an address bar ends in a slash.
static bool extend_list(ff_names *list, const char *text, ff_arena *arena) {
    char *rest = ff_arena_text(arena, text);
    const char **items = FF_NEW(arena, const char *, list->count + strlen(text));
    if (!rest || !items) {
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        items[i] = list->items[i];
    }
    list->items = items;
    for (char *item; (item = strtok_r(rest, ", ", &rest));) {
        char *last = item + strlen(item) - 1;
        *last = *last == '/' ? 0 : *last;
        items[list->count++] = item;
    }
    return true;
}

// `source` is the flag or the variable, for errors.
static bool set_option(ff_options *options, const option *row, const char *source, const char *text,
                       ff_arena *arena, ff_error *error) {
    void *value = (char *)options + row->offset;
    bool zero_allowed = row->fallback == 0;
    const char *wanted = NULL;
    switch (row->kind) {
    case SWITCH:
        wanted = read_switch(text, value) ? NULL : "1 or 0";
        break;
    case TEXT:
        *(const char **)value = text;
        wanted = *text ? NULL : row->placeholder;
        break;
    case LIST:
        return extend_list(value, text, arena) || ff_fail_memory(error);
    case COUNT:
        if (!read_count(text, value) || (*(uint64_t *)value == 0 && !zero_allowed)) {
            wanted = "a positive whole number, with K, M or G if you like";
        }
        break;
    case SECONDS:
        if (!read_seconds(text, value) || (*(double *)value == 0 && !zero_allowed)) {
            wanted = "a positive number of seconds";
        }
        break;
    }
    return !wanted ||
           ff_fail(error, FF_ERR_INVALID_VALUE, "%s takes %s, not \"%s\"", source, wanted, text);
}

static const option *find_flag(const char *flag, ff_error *error) {
    char names[FF_COUNT(OPTIONS)][NAME_SIZE];
    ff_nearest nearest = {.wanted = flag};
    for (size_t i = 0; i < FF_COUNT(OPTIONS); i++) {
        if (strcmp(flag_name(&OPTIONS[i], names[i]), flag) == 0) {
            return &OPTIONS[i];
        }
        ff_nearest_offer(&nearest, names[i]);
    }
    ff_error_set(error, FF_ERR_UNKNOWN_FIELD, "there is no option %s; the nearest is %s", flag,
                 nearest.best ? nearest.best : "--help");
    return NULL;
}

static bool read_flags(ff_options *options, char **argv, bool given[], ff_arena *arena,
                       ff_error *error) {
    for (; *argv; argv++) {
        char flag[NAME_SIZE];
        snprintf(flag, sizeof flag, "%.*s", (int)strcspn(*argv, "="), *argv);
        options->help = strcmp(flag, "--help") == 0 || strcmp(flag, "-h") == 0;
        options->version = strcmp(flag, "--version") == 0;
        if (options->help || options->version) {
            return true;
        }
        const option *row = find_flag(flag, error);
        if (!row) {
            return false;
        }
        const char *equals = strchr(*argv, '=');
        const char *text = equals ? equals + 1 : row->kind == SWITCH ? "1" : *++argv;
        if (!text) {
            return ff_fail(error, FF_ERR_MISSING_FIELD, "%s needs a value", flag);
        }
        given[row - OPTIONS] = true;
        if (!set_option(options, row, flag, text, arena, error)) {
            return false;
        }
    }
    return true;
}

const char *ff_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void set_default(ff_options *options, const option *row) {
    void *value = (char *)options + row->offset;
    if (row->kind == TEXT) {
        *(const char **)value = row->text;
    } else if (row->kind == COUNT) {
        *(uint64_t *)value = (uint64_t)row->fallback;
    } else if (row->kind == SECONDS) {
        *(double *)value = row->fallback;
    }
}

bool ff_options_read(ff_options *options, char **arguments, ff_arena *arena, ff_error *error) {
    *options = (ff_options){0};
    bool given[FF_COUNT(OPTIONS)] = {0};
    if (!read_flags(options, arguments, given, arena, error)) {
        return false;
    }
    for (size_t i = 0; i < FF_COUNT(OPTIONS) && !options->help && !options->version; i++) {
        char name[NAME_SIZE];
        const char *text = ff_variable(variable_name(&OPTIONS[i], name));
        if (!given[i] && !text) {
            set_default(options, &OPTIONS[i]);
        } else if (!given[i] && !set_option(options, &OPTIONS[i], name, text, arena, error)) {
            return false;
        }
    }
    if (options->workers > FF_MAX_WORKERS) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "--workers takes at most %d", FF_MAX_WORKERS);
    }
    return true;
}

static void print_default(FILE *out, const option *row) {
    if (row->text) {
        fprintf(out, " (default: %s)", row->text);
    } else if (row->fallback > 0) {
        uint64_t value = (uint64_t)row->fallback;
        size_t steps = 0;
        for (; strstr(row->help, "bytes") && value % 1024 == 0 && SIZE_SUFFIXES[steps]; steps++) {
            value /= 1024;
        }
        fprintf(out, " (default: %" PRIu64 "%.*s)", value, steps > 0,
                &SIZE_SUFFIXES[steps > 0 ? steps - 1 : 0]);
    }
}

void ff_options_print_help(FILE *out) {
    fputs("Usage: farframed [OPTION]...\n"
          "Serve farframe's render API and its browser viewer.\n\nOptions:\n",
          out);
    for (const option *row = OPTIONS; row < OPTIONS + FF_COUNT(OPTIONS); row++) {
        char name[NAME_SIZE];
        int width = fprintf(out, "  %s %s", flag_name(row, name), row->placeholder);
        fprintf(out, "%*s%s", HELP_COLUMN - width, "", row->help);
        print_default(out, row);
        fputc('\n', out);
    }
    fprintf(out, "  %-*sshow this text\n  %-*sshow the version\n", HELP_COLUMN - 2, "--help",
            HELP_COLUMN - 2, "--version");
    fputs(
        "\nEach option has a variable, such as FARFRAME_DATA_DIR for --data-dir, which the option\n"
        "overrides; lists are separated by commas. FARFRAME_TOKEN and FARFRAME_READ_TOKEN hold\n"
        "the tokens themselves. Numbers may end in K, M or G, which are powers of 1024.\n\n"
        "Examples:\n"
        "  farframed\n"
        "  farframed --listen 0.0.0.0:7373 --token-file token.txt --require-gpu\n",
        out);
}
