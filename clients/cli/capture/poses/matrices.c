// Matrices with a row to a line: one in a file, as RGB-D datasets keep them, or one after another.
#include <stdio.h>
#include <string.h>

#include "clients/cli/capture/poses/lines.h"
#include "clients/cli/capture/poses/readers.h"
#include "clients/cli/local/terminal.h"

#define SEPARATORS " \t,;[]"

// Redwood's logs have three numbers before each matrix.
enum { COLUMNS = 4, LOG_NUMBERS = 3 };

static const double last_row_tolerance = 1e-3;

// The count of the numbers on the next line that has any, or 0 at the end. SIZE_MAX for words.
static size_t read_row(ff_lines *lines, double row[COLUMNS]) {
    for (const char *line; (line = ff_next_full_line(lines));) {
        size_t count = ff_take_numbers(&line, SEPARATORS, row, COLUMNS);
        if (*line || count) {
            return *line ? SIZE_MAX : count;
        }
    }
    return 0;
}

bool ff_looks_like_matrices(ff_bytes text) {
    ff_lines lines = {text};
    double row[COLUMNS];
    size_t count = read_row(&lines, row);
    count = count == LOG_NUMBERS ? read_row(&lines, row) : count;
    ff_buffer_free(&lines.line);
    // A comment may be a table's header.
    return count == COLUMNS && !ff_has_commented_header(text);
}

static bool is_last_row(const double row[COLUMNS]) {
    return fabs(row[0]) + fabs(row[1]) + fabs(row[2]) + fabs(row[3] - 1) < last_row_tolerance;
}

static bool is_finite(const double row[COLUMNS]) {
    return isfinite(row[0] + row[1] + row[2] + row[3]);
}

typedef struct {
    const ff_pose_source *source;
    ff_lines lines;
    size_t count; // of the numbers in `row`, which is the next to be used
    double row[COLUMNS];
    size_t height; // of every matrix; 0 until the first has shown it
} reader;

static bool take_row(reader *r, double *row, ff_error *error) {
    if (r->count != COLUMNS) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "a matrix needs a row of four numbers here") ||
               ff_fail_at_line(error, r->lines.number + !r->count);
    }
    memcpy(row, r->row, sizeof r->row);
    r->count = read_row(&r->lines, r->row);
    return true;
}

// Where tracking was lost, ScanNet has a matrix of infinities.
static bool read_matrix(reader *r, ff_poses *poses, ff_error *error) {
    r->count = r->count == LOG_NUMBERS ? read_row(&r->lines, r->row) : r->count;
    size_t line = r->lines.number;
    ff_pose pose = {r->source->name, .form = FF_POSE_CAMERA_TO_WORLD};
    bool is_known = true;
    for (size_t i = 0; i < FF_COUNT(pose.matrix.rows); i++) {
        if (!take_row(r, pose.matrix.rows[i], error)) {
            return false;
        }
        is_known &= is_finite(pose.matrix.rows[i]);
    }
    bool is_transposed = ff_length(ff_affine_column(&pose.matrix, 3)) == 0 && r->row[3] == 1;
    bool has_fourth =
        r->count == COLUMNS && (is_last_row(r->row) || is_transposed || !is_finite(r->row));
    r->height = r->height ? r->height : (size_t)3 + has_fourth;
    double last[COLUMNS] = {0, 0, 0, 1};
    if (r->height == COLUMNS && !take_row(r, last, error)) {
        return false;
    }
    if (!is_known) {
        char warning[FF_DETAIL_SIZE];
        snprintf(warning, sizeof warning, "the matrix at line %zu is not finite, so it is left out",
                 line);
        ff_warn(r->source->subject, warning);
        return true;
    }
    return ((is_last_row(last) || ff_fail(error, FF_ERR_INVALID_VALUE, FF_TRANSPOSED)) &&
            ff_poses_add(poses, pose, error)) ||
           ff_fail_at_line(error, line);
}

bool ff_read_matrices(const ff_pose_source *source, ff_bytes text, ff_poses *poses,
                      ff_error *error) {
    reader r = {source, {text}};
    r.count = read_row(&r.lines, r.row);
    bool ok = true;
    while (ok && r.count) {
        ok = read_matrix(&r, poses, error);
    }
    ok = r.lines.line.failed ? ff_fail_memory(error) : ok;
    ff_buffer_free(&r.lines.line);
    return ok;
}
