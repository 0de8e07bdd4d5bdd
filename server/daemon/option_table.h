// The daemon's options as a table, from which flags, variables, --help, the manual page and shell
// completion all follow.
#pragma once

#include <stddef.h>

enum { FF_OPTION_NAME_SIZE = 64, FF_MOST_OPTIONS = 128 };

// Each is 1024 times the one before.
#define FF_SIZE_SUFFIXES "KMGT"

typedef enum {
    FF_OPTION_SWITCH,
    FF_OPTION_TEXT,
    FF_OPTION_LIST,
    FF_OPTION_COUNT,
    FF_OPTION_SECONDS
} ff_option_kind;

typedef struct {
    const char *name; // with underscores where the flag has dashes
    ff_option_kind kind;
    size_t offset; // in ff_options
    const char *placeholder;
    const char *help;
    double fallback;  // of a number; one whose default is 0 may be 0
    const char *text; // the default of a text
} ff_option;

extern const ff_option ff_option_table[];
extern const size_t ff_option_count;

// "--data-dir" and "FARFRAME_DATA_DIR". Each returns `name`.
const char *ff_option_flag(const ff_option *row, char name[FF_OPTION_NAME_SIZE]);
const char *ff_option_variable(const ff_option *row, char name[FF_OPTION_NAME_SIZE]);
