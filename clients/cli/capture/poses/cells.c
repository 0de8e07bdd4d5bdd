#include "clients/cli/capture/poses/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_SIZE = 64, GROUP_SIZE = 3 };

// As spreadsheets and word processors write them.
static const char no_break_space[] = "\xC2\xA0";
static const char minus_sign[] = "\xE2\x88\x92";

static bool is_line_break(uint8_t byte) {
    return byte == '\n' || byte == '\r';
}

static bool separates(uint8_t byte, char separator) {
    return byte == (uint8_t)separator || (separator == ' ' && byte == '\t');
}

// The length of the padding at `at`, or 0.
static size_t blank_at(ff_bytes rest, size_t at, char separator) {
    if (at + 1 < rest.size && memcmp(rest.data + at, no_break_space, strlen(no_break_space)) == 0) {
        return strlen(no_break_space);
    }
    return at < rest.size && (rest.data[at] == ' ' || (rest.data[at] == '\t' && separator != '\t'));
}

// From an opening quote to just past its closing one. A quote that never closes is plain text.
static size_t take_quoted(ff_buffer *text, ff_bytes rest, size_t opening) {
    size_t size = text->size;
    for (size_t at = opening + 1; at < rest.size; at++) {
        if (rest.data[at] == '"' && (++at == rest.size || rest.data[at] != '"')) {
            return at;
        }
        ff_buffer_append(text, rest.data + at, 1);
    }
    ff_buffer_truncate(text, size);
    return opening;
}

static size_t take_cell(ff_buffer *text, ff_bytes rest, size_t at, char separator) {
    for (size_t blank; (blank = blank_at(rest, at, separator));) {
        at += blank;
    }
    if (at < rest.size && rest.data[at] == '"') {
        at = take_quoted(text, rest, at);
    }
    size_t start = at;
    size_t end = at;
    while (at < rest.size && !is_line_break(rest.data[at]) &&
           !separates(rest.data[at], separator)) {
        size_t blank = blank_at(rest, at, separator);
        at += blank ? blank : 1;
        end = blank ? end : at;
    }
    ff_buffer_append(text, rest.data + start, end - start);
    ff_buffer_append(text, "", 1);
    return at;
}

size_t ff_cells_split(ff_cells *cells, ff_bytes rest, char separator) {
    ff_buffer_truncate(&cells->text, 0);
    cells->starts.count = 0;
    size_t at = 0;
    do {
        size_t *start = ff_array_push(&cells->starts);
        cells->text.failed |= !start;
        if (start) {
            *start = cells->text.size;
        }
        at = take_cell(&cells->text, rest, at, separator);
    } while (at < rest.size && !is_line_break(rest.data[at++]));
    at += at && at < rest.size && rest.data[at - 1] == '\r' && rest.data[at] == '\n';
    while (cells->starts.count && !*ff_cell(cells, cells->starts.count - 1)) {
        cells->starts.count--;
    }
    return at;
}

void ff_cells_free(ff_cells *cells) {
    ff_buffer_free(&cells->text);
    free(cells->starts.items);
    *cells = (ff_cells){0};
}

const char *ff_cell(const ff_cells *cells, size_t index) {
    return index < cells->starts.count && !cells->text.failed
               ? (const char *)cells->text.data + cells->starts.items[index]
               : "";
}

// The length of a thousands separator that is followed by its three digits; else 0. A point or a
// comma is one only before the other.
static size_t group_mark_at(const char *text) {
    size_t length = strncmp(text, no_break_space, strlen(no_break_space)) == 0
                        ? strlen(no_break_space)
                        : *text == ' ' || (*text == ',' && strchr(text, '.')) ||
                              (*text == '.' && strchr(text, ','));
    return length && strspn(text + length, "0123456789") == GROUP_SIZE ? length : 0;
}

bool ff_cell_could_be_thousands(const char *cell) {
    const char *digits = cell + strcspn(cell, "0123456789");
    size_t whole = strspn(digits, "0123456789");
    return *digits != '0' && whole <= GROUP_SIZE && strlen(digits) == whole + 1 + GROUP_SIZE;
}

bool ff_cell_number(const char *cell, double *number, char *mark) {
    char plain[NUMBER_SIZE];
    size_t length = 0;
    *mark = 0;
    for (cell += strspn(cell, " "); *cell && length + 1 < sizeof plain; cell++) {
        bool follows_digit = length && plain[length - 1] >= '0' && plain[length - 1] <= '9';
        size_t group_mark = follows_digit && !*mark ? group_mark_at(cell) : 0;
        if (group_mark) {
            cell += group_mark - 1;
        } else if (strncmp(cell, minus_sign, strlen(minus_sign)) == 0) {
            plain[length++] = '-';
            cell += strlen(minus_sign) - 1;
        } else if (*cell == '.' || *cell == ',') {
            *mark = *cell;
            plain[length++] = '.';
        } else if (strchr("0123456789+-eE ", *cell)) {
            plain[length++] = *cell;
        } else {
            return false;
        }
    }
    plain[length] = '\0';
    char *end;
    *number = strtod(plain, &end);
    return !*cell && end > plain && !end[strspn(end, " ")] && isfinite(*number);
}
