#include "server/daemon/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "protocol/fields/complain.h"
#include "server/daemon/option_table.h"

enum { LONGEST_SECONDS = 365 * 86400 };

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
    static const char suffixes[] = FF_SIZE_SUFFIXES;
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    unsigned shift = suffix ? 10 * (unsigned)(suffix - suffixes + 1) : 0;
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
static bool set_option(ff_options *options, const ff_option *row, const char *source,
                       const char *text, ff_arena *arena, ff_error *error) {
    void *value = (char *)options + row->offset;
    bool zero_allowed = row->fallback == 0;
    const char *wanted = NULL;
    switch (row->kind) {
    case FF_OPTION_SWITCH:
        wanted = read_switch(text, value) ? NULL : "1 or 0";
        break;
    case FF_OPTION_TEXT:
        *(const char **)value = text;
        wanted = *text ? NULL : row->placeholder;
        break;
    case FF_OPTION_LIST:
        return extend_list(value, text, arena) || ff_fail_memory(error);
    case FF_OPTION_COUNT:
        if (!read_count(text, value) || (*(uint64_t *)value == 0 && !zero_allowed)) {
            wanted = "a positive whole number, with K, M or G if you like";
        }
        break;
    case FF_OPTION_SECONDS:
        if (!read_seconds(text, value) || (*(double *)value == 0 && !zero_allowed)) {
            wanted = "a positive number of seconds";
        }
        break;
    }
    return !wanted ||
           ff_fail(error, FF_ERR_INVALID_VALUE, "%s takes %s, not \"%s\"", source, wanted, text);
}

static const ff_option *find_flag(const char *flag, ff_error *error) {
    char names[FF_MOST_OPTIONS][FF_OPTION_NAME_SIZE];
    ff_nearest nearest = {.wanted = flag};
    for (size_t i = 0; i < ff_option_count; i++) {
        if (strcmp(ff_option_flag(&ff_option_table[i], names[i]), flag) == 0) {
            return &ff_option_table[i];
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
        char flag[FF_OPTION_NAME_SIZE];
        snprintf(flag, sizeof flag, "%.*s", (int)strcspn(*argv, "="), *argv);
        options->page = ff_page_for_flag(flag);
        if (options->page) {
            return true;
        }
        const ff_option *row = find_flag(flag, error);
        if (!row) {
            return false;
        }
        const char *equals = strchr(*argv, '=');
        const char *text = equals ? equals + 1 : row->kind == FF_OPTION_SWITCH ? "1" : *++argv;
        if (!text) {
            return ff_fail(error, FF_ERR_MISSING_FIELD, "%s needs a value", flag);
        }
        given[row - ff_option_table] = true;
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

static void set_default(ff_options *options, const ff_option *row) {
    void *value = (char *)options + row->offset;
    if (row->kind == FF_OPTION_TEXT) {
        *(const char **)value = row->text;
    } else if (row->kind == FF_OPTION_COUNT) {
        *(uint64_t *)value = (uint64_t)row->fallback;
    } else if (row->kind == FF_OPTION_SECONDS) {
        *(double *)value = row->fallback;
    }
}

bool ff_options_read(ff_options *options, char **arguments, ff_arena *arena, ff_error *error) {
    *options = (ff_options){0};
    bool given[FF_MOST_OPTIONS] = {0};
    if (!read_flags(options, arguments, given, arena, error)) {
        return false;
    }
    for (size_t i = 0; i < ff_option_count && !options->page; i++) {
        char name[FF_OPTION_NAME_SIZE];
        const char *text = ff_variable(ff_option_variable(&ff_option_table[i], name));
        if (!given[i] && !text) {
            set_default(options, &ff_option_table[i]);
        } else if (!given[i] &&
                   !set_option(options, &ff_option_table[i], name, text, arena, error)) {
            return false;
        }
    }
    if (options->workers > FF_MAX_WORKERS) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "--workers takes at most %d", FF_MAX_WORKERS);
    }
    return true;
}
