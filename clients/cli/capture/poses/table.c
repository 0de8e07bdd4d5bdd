// Poses as rows of text: CSV with any usual separator, and TUM trajectories.
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "clients/cli/capture/poses/columns.h"
#include "clients/cli/capture/poses/lines.h"
#include "clients/cli/capture/poses/readers.h"
#include "clients/cli/local/files.h"
#include "clients/cli/local/terminal.h"

// The comma comes late, since with the others it may be a decimal mark.
static const char separators[] = "\t;|, ";
static const char byte_order_mark[] = "\xEF\xBB\xBF";

// A line with fewer numbers than this, above the table, is a title.
enum { NUMBERS_IN_A_ROW = 3 };

typedef struct {
    const ff_pose_source *source;
    ff_bytes rest;
    size_t line; // at which `rest` starts
    ff_cells cells;
    ff_columns columns; // of the best header so far
    size_t header_line;
    bool is_header_a_comment;
    size_t doubtful_line; // above the table and not all numbers, yet beginning with one
    char separator;
    char decimal_mark;
    bool is_mark_proven; // else `doubt`, if it is set, is what to say at the end
    ff_error doubt;
    ff_error *error;
} table;

static void advance(table *t, size_t length) {
    for (size_t at = 0; at < length; at++) {
        const uint8_t *byte = t->rest.data + at;
        t->line += *byte == '\n' || (*byte == '\r' && (at + 1 == length || byte[1] != '\n'));
    }
    t->rest = (ff_bytes){t->rest.data + length, t->rest.size - length};
}

static ff_bytes first_line(ff_bytes rest) {
    size_t length = 0;
    while (length < rest.size && rest.data[length] != '\n' && rest.data[length] != '\r') {
        length++;
    }
    length += length + 1 < rest.size && memcmp(rest.data + length, "\r\n", 2) == 0;
    return (ff_bytes){rest.data, FF_MIN(length + 1, rest.size)};
}

// How many bytes of blanks and # open a comment; 0 if the line is none.
static size_t comment_length(ff_bytes line) {
    size_t at = 0;
    while (at < line.size && (line.data[at] == ' ' || line.data[at] == '\t')) {
        at++;
    }
    return at < line.size && line.data[at] == '#' ? at + 1 : 0;
}

// The separator that gives the most numbers; 0 if the line is not mostly numbers.
static char separator_of_numbers(table *t, ff_bytes line) {
    char best = 0;
    size_t most = NUMBERS_IN_A_ROW - 1;
    for (const char *separator = separators; *separator; separator++) {
        ff_cells_split(&t->cells, line, *separator);
        size_t numbers = 0;
        for (size_t i = 0; i < t->cells.starts.count; i++) {
            numbers += ff_cell_number(ff_cell(&t->cells, i), &(double){0}, &(char){0});
        }
        if (numbers > most && 2 * numbers > t->cells.starts.count) {
            most = numbers;
            best = *separator;
        }
    }
    return best;
}

static bool begins_with_number(ff_bytes line) {
    size_t at = 0;
    while (at < line.size && strchr(" \t\"+-.", line.data[at])) {
        at++;
    }
    return at < line.size && isdigit(line.data[at]);
}

// Takes the row as the header if it is a better one than any before. Returns its length if so.
static size_t try_header(table *t, ff_bytes row) {
    size_t taken = 0;
    for (const char *separator = separators; *separator; separator++) {
        size_t length = ff_cells_split(&t->cells, row, *separator);
        ff_columns columns;
        ff_columns_read(&t->cells, NULL, &columns);
        bool is_prose =
            2 * columns.known < columns.count && (columns.fault.code || *separator == ' ');
        if (columns.known > t->columns.known && !is_prose) {
            t->columns = columns;
            t->header_line = t->line;
            t->separator = *separator;
            taken = length;
        }
    }
    if (taken && !t->columns.fault.code) {
        ff_cells_split(&t->cells, row, t->separator);
        ff_columns_read(&t->cells, t->source->subject, &t->columns);
    }
    return taken;
}

static bool name_columns(table *t, ff_bytes names) {
    ff_cells_split(&t->cells, names, ',');
    ff_columns_read(&t->cells, NULL, &t->columns);
    *t->error = t->columns.fault;
    return !t->columns.fault.code;
}

static bool take_given_columns(table *t) {
    ff_buffer names = {0};
    for (size_t i = 0; i < t->source->columns.count; i++) {
        ff_buffer_printf(&names, "%s,", t->source->columns.items[i]);
    }
    bool ok = names.failed ? ff_fail_memory(t->error)
                           : name_columns(t, ff_buffer_bytes(&names)) ||
                                 ff_fail_about(t->error, "\"columns\"");
    ff_buffer_free(&names);
    return ok;
}

// With no header, only TUM's order and a whole matrix leave nothing to guess.
static bool assume_columns(table *t, size_t count) {
    enum { TUM = 8, THREE_ROWS = 12, FOUR_ROWS = 16 };
    static const char entries[] = "m00,m01,m02,m03,m10,m11,m12,m13,m20,m21,m22,m23,m30,m31,m32,m33";
    if (count == TUM && t->source->format == FF_POSES_TUM) {
        return name_columns(t, ff_text_bytes("timestamp,tx,ty,tz,qx,qy,qz,qw"));
    }
    if (count == THREE_ROWS || count == FOUR_ROWS) {
        return name_columns(t, (ff_bytes){(const uint8_t *)entries, count * strlen("m00,") - 1});
    }
    return ff_fail(t->error, FF_ERR_MISSING_FIELD,
                   "line %zu: %zu values under no header; add one, such as x,y,z,qx,qy,qz,qw, or "
                   "give \"columns\" in the script",
                   t->line, count);
}

// Passes the header, with the titles and comments around it, up to the first row of numbers.
static char pass_preamble(table *t) {
    while (t->rest.size) {
        ff_bytes line = first_line(t->rest);
        size_t comment = comment_length(line);
        char separator = separator_of_numbers(t, line);
        if (separator && !comment) {
            return separator;
        }
        if (!t->doubtful_line && begins_with_number(line)) {
            t->doubtful_line = t->line;
        }
        ff_bytes row = comment ? (ff_bytes){line.data + comment, line.size - comment} : t->rest;
        size_t header = t->source->columns.items ? 0 : try_header(t, row);
        t->is_header_a_comment = header ? comment != 0 : t->is_header_a_comment;
        // A header in a comment need not have the rows' separator.
        bool is_last = header && !comment && !t->columns.fault.code;
        advance(t, is_last ? header : line.size);
        if (is_last) {
            t->doubtful_line = 0;
            return t->separator;
        }
    }
    return 0;
}

// A comment may only mention some columns, or go on with other words after naming them.
static void weigh_comment(table *t) {
    ff_cells_split(&t->cells, t->rest, t->separator);
    size_t count = t->cells.starts.count;
    size_t needed = 0;
    for (size_t column = 0; column < FF_COLUMN_COUNT; column++) {
        needed = FF_MAX(needed, t->columns.places[column]);
    }
    if (t->columns.fault.code && t->columns.count != count) {
        t->columns = (ff_columns){0};
    } else if (needed <= count) {
        t->columns.count = FF_MIN(t->columns.count, count);
    }
}

static bool find_table(table *t) {
    if (t->source->columns.items && !take_given_columns(t)) {
        return false;
    }
    t->separator = pass_preamble(t);
    if (t->separator && t->is_header_a_comment) {
        weigh_comment(t);
    }
    if (t->columns.fault.code) {
        *t->error = t->columns.fault;
        return ff_fail_at_line(t->error, t->header_line);
    }
    if (!t->separator) {
        return ff_fail(t->error, FF_ERR_INVALID_VALUE,
                       "there are no poses, such as rows under the header x,y,z,qx,qy,qz,qw");
    }
    if (t->columns.are_colmaps && !t->source->has_direction) {
        return ff_fail(t->error, FF_ERR_MISSING_FIELD,
                       "these are COLMAP's columns, whose poses are \"world_to_camera\"; say which "
                       "these are with \"transform\" in the script's \"poses\"");
    }
    if (t->doubtful_line) {
        return ff_fail(t->error, FF_ERR_INVALID_VALUE,
                       "line %zu is no row of numbers; if it is a title, put # before it",
                       t->doubtful_line);
    }
    ff_cells_split(&t->cells, t->rest, t->separator);
    return t->columns.known || assume_columns(t, t->cells.starts.count);
}

static bool fail_thousands(ff_error *error, const char *cell, size_t place) {
    return ff_fail(error, FF_ERR_INVALID_VALUE,
                   "\"%.60s\" in column %zu may hold a thousands separator; write all numbers "
                   "without one, and with a decimal point",
                   cell, place);
}

static bool read_number(table *t, size_t place, double *number) {
    const char *cell = ff_cell(&t->cells, place - 1);
    char mark;
    if (!ff_cell_number(cell, number, &mark)) {
        return *cell ? ff_fail(t->error, FF_ERR_INVALID_VALUE,
                               "\"%.60s\" in column %zu is not a plain number", cell, place)
                     : ff_fail(t->error, FF_ERR_MISSING_FIELD, "column %zu is empty", place);
    }
    if (mark && t->decimal_mark && mark != t->decimal_mark) {
        return fail_thousands(t->error, cell, place);
    }
    t->decimal_mark = mark ? mark : t->decimal_mark;
    if (mark && (mark == '.' || t->separator == ';' || !ff_cell_could_be_thousands(cell))) {
        t->is_mark_proven = true;
    } else if (mark && !t->doubt.code) {
        fail_thousands(&t->doubt, cell, place);
        ff_fail_at_line(&t->doubt, t->line);
    }
    return true;
}

// A spreadsheet's last row may sum up the others.
static bool is_summary(const char *name) {
    static const char *const labels[] = {"total", "sum", "mean", "average"};
    for (size_t i = 0; i < FF_COUNT(labels); i++) {
        if (strcasecmp(name, labels[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool read_row(table *t, ff_poses *poses) {
    const ff_columns *columns = &t->columns;
    size_t count = t->cells.starts.count;
    // Between blanks, a missing value would move all that follow it.
    if (count > columns->count || (count < columns->count && t->separator == ' ')) {
        return ff_fail(t->error, FF_ERR_INVALID_VALUE,
                       "%zu values, where the table has %zu columns", count, columns->count);
    }
    double values[FF_COLUMN_COUNT] = {0};
    for (size_t column = 0; column < FF_COLUMN_COUNT; column++) {
        if (columns->places[column] && !read_number(t, columns->places[column], &values[column])) {
            return false;
        }
        values[column] *= columns->units[column];
    }
    ff_pose pose;
    ff_pose_lens lens;
    if (!ff_columns_make_pose(columns, values, &pose, &lens, t->error)) {
        return false;
    }
    pose.name = columns->name_place ? ff_cell(&t->cells, columns->name_place - 1) : t->source->name;
    pose.lens = t->source->keeps_lens ? pose.lens : NULL;
    return ff_poses_add(poses, pose, t->error);
}

// As where files have been joined.
static bool repeats_header(const table *t) {
    ff_columns again;
    ff_columns_read(&t->cells, NULL, &again);
    return memcmp(again.places, t->columns.places, sizeof again.places) == 0;
}

static void warn_of_omission(const table *t, const char *reason) {
    char warning[FF_DETAIL_SIZE];
    snprintf(warning, sizeof warning, "line %zu %s, so it is left out", t->line, reason);
    ff_warn(t->source->subject, warning);
}

static void pass_comment(table *t, ff_bytes line) {
    if (separator_of_numbers(t, line)) {
        warn_of_omission(t, "begins with #");
    }
    advance(t, line.size);
}

static bool read_rows(table *t, ff_poses *poses) {
    while (t->rest.size) {
        if (comment_length(t->rest)) {
            pass_comment(t, first_line(t->rest));
            continue;
        }
        size_t length = ff_cells_split(&t->cells, t->rest, t->separator);
        if (is_summary(ff_cell(&t->cells, 0))) {
            warn_of_omission(t, "sums up the others");
        } else if (t->cells.starts.count && !read_row(t, poses) && !repeats_header(t) &&
                   (poses->list.count || !ff_columns_read_units(&t->cells, &t->columns))) {
            return ff_fail_at_line(t->error, t->line);
        }
        advance(t, length);
    }
    *t->error = t->doubt;
    return t->is_mark_proven || !t->doubt.code;
}

static table open_table(const ff_pose_source *source, ff_bytes text, ff_error *error) {
    table t = {source, text, .line = 1, .error = error};
    size_t mark = strlen(byte_order_mark);
    if (text.size >= mark && memcmp(text.data, byte_order_mark, mark) == 0) {
        advance(&t, mark);
    }
    return t;
}

bool ff_has_commented_header(ff_bytes text) {
    const ff_pose_source silent = {0};
    table t = open_table(&silent, text, NULL);
    pass_preamble(&t);
    ff_cells_free(&t.cells);
    return t.is_header_a_comment && !t.columns.fault.code;
}

bool ff_read_pose_table(const ff_pose_source *source, ff_bytes text, ff_poses *poses,
                        ff_error *error) {
    table t = open_table(source, text, error);
    bool ok = find_table(&t) && read_rows(&t, poses);
    ok = t.cells.text.failed ? ff_fail_memory(error) : ok;
    ff_cells_free(&t.cells);
    return ok;
}
