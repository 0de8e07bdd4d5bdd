// The commands and flags of both programs as tables. Parsing, FARFRAME_* variables, help, manual
// pages and shell completion all come from these rows. Mistakes in usage are FF_ERR_BAD_REQUEST.
#pragma once

#include <cjson/cJSON.h>

#include "protocol/base/buffer.h"

typedef enum {
    FF_FLAG_SWITCH,  // true, or false as --name=false or --no-name
    FF_FLAG_TEXT,    // a string
    FF_FLAG_PATH,    // a string, completed as a file name
    FF_FLAG_CHOICE,  // one of the words in `value`, such as "fast|best"
    FF_FLAG_INTEGER, // from `least` to `most`
    FF_FLAG_NUMBER,  // or a word after its name in `value`, such as "FACTOR|auto"
    FF_FLAG_NUMBERS, // an array of as many as `value` names, such as "X,Y,Z" or "K1,..."
    FF_FLAG_SIZE,    // 640x480, or 512 for a square; an array of two
    FF_FLAG_COUNT,   // a whole number, which may end in one of FF_SIZE_SUFFIXES; at most `most`,
                     // unless that is 0
    FF_FLAG_SECONDS,
    FF_FLAG_LIST, // may be repeated; an array of strings
    FF_FLAG_WORDS // likewise, but each value is any number of words, between commas or spaces
} ff_flag_type;

// Each is 1024 times the one before.
#define FF_SIZE_SUFFIXES "KMGT"

// A table of flags ends with a NULL name.
typedef struct {
    const char *name;
    ff_flag_type type;
    const char *value; // how help shows the value
    const char *help;
    const char *pointer; // where the value goes in a render request, if it goes there as it is
    char letter;
    double least, most;
    // For a program that keeps its values in a struct.
    size_t offset;
    double fallback;  // a count or seconds may be 0 only if this is
    const char *text; // the default of a text
} ff_flag;

typedef struct {
    const char *title;
    const ff_flag *flags;
} ff_flag_group;

typedef struct ff_arguments ff_arguments;

enum { FF_MAX_FLAG_GROUPS = 8, FF_MAX_EXAMPLES = 8, FF_NAME_SIZE = 64 };

typedef struct {
    const char *name;
    const char *summary;
    const char *usage;       // the operands; a line for each form
    const char *description; // paragraphs, a line each
    const char *actions;     // the words that the first operand may be, such as "get|put"
    size_t least_operands, most_operands;
    ff_flag_group groups[FF_MAX_FLAG_GROUPS]; // ends with a NULL title
    const char *examples[FF_MAX_EXAMPLES];    // each follows "farframe "; ends with NULL
    bool (*run)(const ff_arguments *arguments, ff_error *error);
} ff_command;

struct ff_arguments {
    const ff_command *const *commands; // all of them; ends with NULL
    const ff_command *command;         // NULL if the line has none
    bool wants_help, wants_version;
    cJSON *values;                   // by flag name
    FF_ARRAY(const char *) operands; // borrowed from the command line
};

// `words` ends with NULL and has no program name. Free the result even on failure.
bool ff_arguments_parse(const ff_command *const *commands, char *const *words,
                        ff_arguments *arguments, ff_error *error);
// The same for a program that is one command.
bool ff_arguments_parse_for(const ff_command *command, char *const *words, ff_arguments *arguments,
                            ff_error *error);
void ff_arguments_free(ff_arguments *arguments);

// An environment variable; NULL if it is unset or empty.
const char *ff_variable(const char *name);

// NULL if there are not that many.
const char *ff_operand(const ff_arguments *arguments, size_t index);
// NULL, false or `fallback` if the flag is absent.
const cJSON *ff_flag_value(const ff_arguments *arguments, const char *name);
const char *ff_flag_text(const ff_arguments *arguments, const char *name);
bool ff_flag_is_on(const ff_arguments *arguments, const char *name);
double ff_flag_number(const ff_arguments *arguments, const char *name, double fallback);

// Yields each of a command's flags, then NULL. The cursor starts as {0}.
typedef struct {
    size_t group, row;
} ff_flag_cursor;
const ff_flag *ff_flag_next(const ff_command *command, ff_flag_cursor *cursor);
