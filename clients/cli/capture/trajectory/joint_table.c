#include "clients/cli/capture/trajectory/joint_table.h"

#include <stdio.h>
#include <strings.h>

#include "clients/cli/capture/poses/cells.h"
#include "clients/cli/capture/trajectory/joint_states.h"
#include "protocol/base/map.h"
#include "protocol/fields/complain.h"

// The comma comes late, since with the others it may be a decimal mark.
static const char separators[] = "\t;|, ";
static const char byte_order_mark[] = "\xEF\xBB\xBF";

typedef enum { IGNORED, TIME, JOINT } role;

typedef struct {
    const char *name;
    role role;
    double unit; // to seconds, radians or metres
} column;

typedef struct {
    const ff_joint_table_desc *desc;
    ff_arena *arena;
    ff_error *error;
    ff_bytes rest;
    size_t line;      // of the row in `cells`
    ff_bytes comment; // the latest, without its #
    ff_cells cells;
    char separator, decimal_mark;
    column *columns;
    size_t column_count;
    const ff_joint_state_column *states; // if it is a table of ROS's messages
    ff_buffer values, times;
    double first_time, last_time; // as written
} reading;

static bool is_among(const char *word, const char *words) {
    size_t length = strlen(word);
    for (; *words; words += strspn(words, " ")) {
        size_t own = strcspn(words, " ");
        if (own == length && strncasecmp(word, words, length) == 0) {
            return true;
        }
        words += own;
    }
    return false;
}

// Of "deg" or "[deg]"; 0 for a unit that is not known.
static double unit_of(const char *text) {
    static const struct {
        const char *names;
        double factor;
    } units[] = {{"rad radian radians m metre metres meter meters s sec second seconds", 1},
                 {"deg degree degrees \xC2\xB0", M_PI / 180},
                 {"cm", 1e-2},
                 {"mm ms", 1e-3},
                 {"us \xC2\xB5s", 1e-6},
                 {"ns", 1e-9}};
    char word[16];
    text += strspn(text, "[( ");
    snprintf(word, sizeof word, "%.*s", (int)strcspn(text, "]) "), text);
    for (size_t i = 0; i < FF_COUNT(units); i++) {
        if (is_among(word, units[i].names)) {
            return units[i].factor;
        }
    }
    return 0;
}

// Such as #N/A or #DIV/0!, which a spreadsheet writes where a formula has failed.
static bool starts_with_error(const uint8_t *text, size_t size) {
    size_t end = 1;
    while (end < size && strchr("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", text[end])) {
        end++;
    }
    return (size >= strlen("#N/A") && !memcmp(text, "#N/A", strlen("#N/A"))) ||
           (end > 1 && end < size && strchr("!?", text[end]) && size > end + 1 &&
            strchr("\t;|,", text[end + 1]));
}

// The next line that is neither blank nor a comment; empty at the end.
static ff_bytes next_line(reading *r) {
    while (r->rest.size) {
        ff_bytes line = {r->rest.data, 0};
        while (line.size < r->rest.size && !strchr("\r\n", line.data[line.size])) {
            line.size++;
        }
        bool has_pair = line.size + 1 < r->rest.size && !memcmp(line.data + line.size, "\r\n", 2);
        size_t length = FF_MIN(line.size + 1 + has_pair, r->rest.size);
        r->rest = (ff_bytes){r->rest.data + length, r->rest.size - length};
        r->line++;
        size_t start = 0;
        while (start < line.size && strchr(separators, line.data[start])) {
            start++;
        }
        if (start < line.size &&
            (line.data[start] != '#' || starts_with_error(line.data + start, line.size - start))) {
            return line;
        }
        if (start < line.size) {
            r->comment = (ff_bytes){line.data + start + 1, line.size - start - 1};
        }
    }
    return (ff_bytes){0};
}

// Splits the line at the first separator that it has. Returns that; ';' for a single cell.
static char split_anyhow(reading *r, ff_bytes line) {
    for (const char *separator = separators; *separator; separator++) {
        ff_cells_split(&r->cells, line, *separator);
        bool is_unit = *separator == ' ' && strspn(ff_cell(&r->cells, 1), "[(") > 0;
        if (r->cells.starts.count > 1 && !is_unit) {
            return *separator;
        }
    }
    ff_cells_split(&r->cells, line, ';');
    return ';';
}

static size_t count_numbers(const ff_cells *cells) {
    size_t count = 0;
    for (size_t i = 0; i < cells->starts.count; i++) {
        count += ff_cell_number(ff_cell(cells, i), &(double){0}, &(char){0});
    }
    return count;
}

static size_t count_filled(const ff_cells *cells) {
    size_t count = 0;
    for (size_t i = 0; i < cells->starts.count; i++) {
        count += *ff_cell(cells, i) != '\0';
    }
    return count;
}

static bool is_listed(ff_names names, const char *name) {
    bool found = false;
    for (size_t i = 0; !found && i < names.count; i++) {
        found = strcmp(names.items[i], name) == 0;
    }
    return found;
}

// A unit in brackets may follow the name. ROS's `%time` is in nanoseconds.
static column read_column(const reading *r, char *name) {
    column read = {name, JOINT, strcmp(name, "%time") == 0 ? 1e-9 : 1};
    char *bracket = name + strcspn(name, "[(");
    if (unit_of(bracket)) {
        read.unit = unit_of(bracket);
        for (*bracket = '\0'; bracket > name && bracket[-1] == ' ';) {
            *--bracket = '\0';
        }
    }
    if (is_listed(r->desc->joints, name)) {
        return read;
    }
    if (is_among(name, "t time %time timestamp stamp time_from_start")) {
        read.role = TIME;
    } else if (r->desc->joints.items || !*name || is_among(name, "frame index step")) {
        read.role = IGNORED;
    }
    return read;
}

static bool check_chosen(const reading *r, const ff_map *names) {
    for (size_t i = 0; i < r->desc->joints.count; i++) {
        ff_nearest nearest = {.wanted = r->desc->joints.items[i]};
        if (ff_map_get(names, FF_KEY(nearest.wanted))) {
            continue;
        }
        for (size_t at = 0; at < r->column_count; at++) {
            ff_nearest_offer(&nearest, r->columns[at].name);
        }
        return ff_fail(r->error, FF_ERR_UNKNOWN_REFERENCE,
                       "no column is named \"%.120s\"; the nearest is \"%.120s\"", nearest.wanted,
                       nearest.best ? nearest.best : "");
    }
    return true;
}

// From the description, else from `cells`.
static bool name_columns(reading *r) {
    ff_names given = r->desc->columns;
    r->column_count = given.items ? given.count : r->cells.starts.count;
    if (r->column_count > FF_MOST_JOINT_COLUMNS) {
        return ff_fail(r->error, FF_ERR_OVER_LIMIT, "there are more than %d columns",
                       FF_MOST_JOINT_COLUMNS);
    }
    r->columns = FF_NEW(r->arena, column, r->column_count);
    ff_map joints = {0};
    bool has_time = false;
    bool ok = r->columns || ff_fail_memory(r->error);
    for (size_t at = 0; ok && at < r->column_count; at++) {
        char *name = ff_arena_text(r->arena, given.items ? given.items[at]
                                             : r->states ? r->states[at].name
                                                         : ff_cell(&r->cells, at));
        column *each = &r->columns[at];
        *each = name ? read_column(r, name) : (column){"", JOINT};
        each->role = each->role == TIME && has_time ? IGNORED : each->role;
        has_time |= each->role == TIME;
        if (each->role == JOINT) {
            ok =
                ff_map_get(&joints, FF_KEY(each->name))
                    ? ff_fail(r->error, FF_ERR_REPEATED_FIELD, "two columns are named \"%.120s\"",
                              each->name)
                    : (name && ff_map_put(&joints, FF_KEY(name), each)) || ff_fail_memory(r->error);
        }
    }
    ok = ok && check_chosen(r, &joints) &&
         (joints.count || ff_fail(r->error, FF_ERR_MISSING_FIELD, "no column names a joint"));
    ff_map_free(&joints);
    return ok;
}

// Whether `line` is text with fewer cells than `next`, which has neither numbers nor units.
static bool is_title(reading *r, ff_bytes line, ff_bytes next) {
    const char separator = split_anyhow(r, next);
    const size_t filled = count_filled(&r->cells);
    bool is_text = !count_numbers(&r->cells);
    for (size_t at = 0; at < r->cells.starts.count; at++) {
        is_text &= !unit_of(ff_cell(&r->cells, at));
    }
    ff_cells_split(&r->cells, line, separator);
    return is_text && !count_numbers(&r->cells) && count_filled(&r->cells) < filled;
}

// Returns the first line that is no title.
static ff_bytes skip_titles(reading *r, ff_bytes line) {
    for (;;) {
        const reading before = *r;
        const ff_bytes next = next_line(r);
        if (!next.size || !is_title(r, line, next)) {
            r->rest = before.rest;
            r->line = before.line;
            r->comment = before.comment;
            return line;
        }
        line = next;
    }
}

// The joints' names may be in `row`, the first under the header in `cells`.
static bool read_state_header(reading *r, ff_bytes row) {
    if (r->desc->columns.items || !row.size || !ff_is_joint_state_header(&r->cells)) {
        return true;
    }
    ff_cells first = {0};
    ff_cells_split(&first, row, r->separator);
    r->states = first.text.failed ? NULL : ff_read_joint_state_header(&r->cells, &first, r->arena);
    ff_cells_free(&first);
    return r->states || ff_fail_memory(r->error);
}

// Leaves `row` at the first line after the header, which may be the comment above the numbers.
static bool read_header(reading *r, ff_bytes *row) {
    *row = next_line(r);
    if (!row->size) {
        return ff_fail(r->error, FF_ERR_INVALID_VALUE, "there are no rows");
    }
    *row = skip_titles(r, *row);
    r->separator = split_anyhow(r, *row);
    size_t numbers = count_numbers(&r->cells);
    if (r->desc->columns.items ? 2 * numbers < r->cells.starts.count
                               : numbers < r->cells.starts.count) {
        *row = next_line(r);
        return read_state_header(r, *row) && name_columns(r);
    }
    if (r->comment.size) {
        split_anyhow(r, r->comment);
    } else if (!r->desc->columns.items) {
        return ff_fail(r->error, FF_ERR_MISSING_FIELD,
                       "line %zu: numbers under no header; add one with the joints' names, or give "
                       "\"columns\" in the script",
                       r->line);
    }
    return name_columns(r);
}

// False, with nothing changed, unless the row gives units. A column may have a dash or nothing.
static bool read_units(reading *r) {
    bool has_unit = false;
    for (size_t at = 0; at < r->column_count; at++) {
        const char *cell = ff_cell(&r->cells, at);
        if (r->columns[at].role != IGNORED && !unit_of(cell) && *cell && strcmp(cell, "-") != 0) {
            return false;
        }
        has_unit |= r->columns[at].role != IGNORED && unit_of(cell);
    }
    for (size_t at = 0; at < r->column_count; at++) {
        double unit = unit_of(ff_cell(&r->cells, at));
        r->columns[at].unit = has_unit && unit ? unit : r->columns[at].unit;
    }
    return has_unit;
}

static bool read_number(reading *r, size_t at, double *number) {
    const char *cell = ff_cell(&r->cells, at);
    char mark;
    if (!ff_cell_number(cell, number, &mark) || fabs(*number) > 1e30) {
        return ff_fail(r->error, FF_ERR_INVALID_VALUE,
                       "line %zu: \"%.60s\" under \"%.120s\" is not a plain number", r->line, cell,
                       r->columns[at].name);
    }
    if (mark && r->decimal_mark && mark != r->decimal_mark) {
        return ff_fail(r->error, FF_ERR_INVALID_VALUE,
                       "line %zu: \"%.60s\" has another decimal mark than the numbers before it; "
                       "write none with a thousands separator",
                       r->line, cell);
    }
    r->decimal_mark = mark ? mark : r->decimal_mark;
    return true;
}

static bool add_time(reading *r, double written, double unit) {
    if (r->times.size && written < r->last_time) {
        return ff_fail(r->error, FF_ERR_INVALID_VALUE, "line %zu: the time goes backwards",
                       r->line);
    }
    r->first_time = r->times.size ? r->first_time : written;
    r->last_time = written;
    ff_buffer_append(&r->times, &(double){(written - r->first_time) * unit}, sizeof(double));
    return true;
}

// Several publishers of one topic each send joints of their own.
static bool check_state_names(reading *r) {
    for (size_t at = 0; r->states && at < r->column_count; at++) {
        const char *first = r->states[at].value;
        if (first && strcmp(first, ff_cell(&r->cells, at)) != 0) {
            return ff_fail(r->error, FF_ERR_INVALID_VALUE,
                           "line %zu: the message has \"%.60s\" where the first has \"%.60s\"; "
                           "keep those of one publisher",
                           r->line, ff_cell(&r->cells, at), first);
        }
    }
    return true;
}

static bool read_row(reading *r) {
    size_t count = r->cells.starts.count;
    // Between blanks, a missing value would move all that follow it.
    if (count > r->column_count || (count < r->column_count && r->separator == ' ')) {
        return ff_fail(r->error, FF_ERR_INVALID_VALUE,
                       "line %zu: %zu values, where the table has %zu columns", r->line, count,
                       r->column_count);
    }
    for (size_t at = 0; at < r->column_count; at++) {
        const column *each = &r->columns[at];
        double number;
        if (each->role != IGNORED && !read_number(r, at, &number)) {
            return false;
        }
        if (each->role == JOINT) {
            ff_buffer_append(&r->values, &(double){number * each->unit}, sizeof(double));
        } else if (each->role == TIME && !add_time(r, number, each->unit)) {
            return false;
        }
    }
    return true;
}

static bool read_rows(reading *r, ff_bytes row, size_t *count) {
    for (; row.size; row = next_line(r)) {
        ff_cells_split(&r->cells, row, r->separator);
        if (*count || !read_units(r)) {
            if (!check_state_names(r) || !read_row(r)) {
                return false;
            }
            ++*count;
        }
    }
    return *count || ff_fail(r->error, FF_ERR_INVALID_VALUE, "there are no rows under the header");
}

static bool keep_table(const reading *r, ff_joint_table *table) {
    const char **joints = FF_NEW(r->arena, const char *, r->column_count);
    for (size_t at = 0; joints && at < r->column_count; at++) {
        if (r->columns[at].role == JOINT) {
            joints[table->joints.count++] = r->columns[at].name;
        }
    }
    table->joints.items = joints;
    table->values = ff_arena_copy(r->arena, r->values.data, r->values.size);
    table->times = r->times.size ? ff_arena_copy(r->arena, r->times.data, r->times.size) : NULL;
    return joints && table->values && (table->times || !r->times.size);
}

bool ff_joint_table_read(const ff_joint_table_desc *desc, ff_bytes text, ff_arena *arena,
                         ff_joint_table *table, ff_error *error) {
    if (text.size && memchr(text.data, '\0', text.size)) {
        return ff_fail(error, FF_ERR_UNSUPPORTED,
                       "this is UTF-16 or a binary file; save it as CSV in UTF-8");
    }
    size_t mark = strlen(byte_order_mark);
    if (text.size >= mark && memcmp(text.data, byte_order_mark, mark) == 0) {
        text = (ff_bytes){text.data + mark, text.size - mark};
    }
    reading r = {desc, arena, error, text};
    *table = (ff_joint_table){0};
    ff_bytes row;
    bool ok = read_header(&r, &row) && read_rows(&r, row, &table->row_count);
    if (r.cells.text.failed || r.values.failed || r.times.failed ||
        (ok && !keep_table(&r, table))) {
        ok = ff_fail_memory(error);
    }
    ff_cells_free(&r.cells);
    ff_buffer_free(&r.values);
    ff_buffer_free(&r.times);
    return ok;
}
