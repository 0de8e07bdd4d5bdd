#include "clients/cli/commands/vectors.h"

#include <string.h>

#include "clients/cli/capture/poses/cells.h"
#include "clients/cli/local/npy.h"

enum { MOST_VECTORS = 1 << 26 };

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static bool starts_with(ff_bytes bytes, const char *mark) {
    return bytes.size >= strlen(mark) && memcmp(bytes.data, mark, strlen(mark)) == 0;
}

static bool add(ff_vectors *vectors, ff_vec3 vector, ff_error *error) {
    if (!isfinite(vector.x) || !isfinite(vector.y) || !isfinite(vector.z)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "vector %zu is not finite", vectors->count);
    }
    if (vectors->count == MOST_VECTORS) {
        return ff_fail(error, FF_ERR_OVER_LIMIT, "there are over %d vectors", MOST_VECTORS);
    }
    ff_vec3 *added = ff_array_push(vectors);
    if (added) {
        *added = vector;
    }
    return added || ff_fail_memory(error);
}

static bool parse_npy(ff_bytes bytes, ff_vectors *vectors, ff_error *error) {
    ff_npy_array array;
    if (!ff_npy_read(bytes, &array, error)) {
        return false;
    }
    if (array.count == 0 || array.sides[array.side_count - 1] != 3) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "the array must have rows of 3 numbers");
    }
    for (size_t at = 0; at < array.count; at += 3) {
        ff_vec3 vector = FF_VEC3(ff_npy_number(&array, at), ff_npy_number(&array, at + 1),
                                 ff_npy_number(&array, at + 2));
        if (!add(vectors, vector, error)) {
            return false;
        }
    }
    return true;
}

// Decimal commas go with semicolons or tabs, so those are looked for first.
static char separator_of(ff_bytes rest) {
    size_t length = 0;
    while (length < rest.size && rest.data[length] != '\n' && rest.data[length] != '\r') {
        length++;
    }
    for (const char *each = ";\t,"; *each; each++) {
        if (memchr(rest.data, *each, length)) {
            return *each;
        }
    }
    return ' ';
}

// Returns how many of the first three cells are numbers.
static size_t read_row(const ff_cells *cells, ff_vec3 *vector) {
    size_t numbers = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        char mark;
        numbers += ff_cell_number(ff_cell(cells, axis), &vector->at[axis], &mark);
    }
    return numbers;
}

static bool parse_text(ff_bytes rest, ff_vectors *vectors, ff_error *error) {
    ff_cells cells = {0};
    bool sound = true;
    bool may_be_heading = true;
    for (size_t line = 1; sound && rest.size > 0; line++) {
        size_t length = ff_cells_split(&cells, rest, separator_of(rest));
        rest = (ff_bytes){rest.data + length, rest.size - length};
        sound = !cells.text.failed || ff_fail_memory(error);
        if (!sound || cells.starts.count == 0 || *ff_cell(&cells, 0) == '#') {
            continue;
        }
        ff_vec3 vector;
        size_t numbers = read_row(&cells, &vector);
        if (numbers == 3 && cells.starts.count == 3) {
            sound = add(vectors, vector, error);
        } else if (numbers > 0 || !may_be_heading) {
            sound = ff_fail(error, FF_ERR_INVALID_VALUE, "line %zu is not three numbers", line);
        }
        may_be_heading = false;
    }
    ff_cells_free(&cells);
    return sound &&
           (vectors->count > 0 || ff_fail(error, FF_ERR_INVALID_VALUE, "there is no vector"));
}

bool ff_vectors_parse(ff_bytes bytes, ff_vectors *vectors, ff_error *error) {
    if (starts_with(bytes, byte_order_mark)) {
        bytes =
            (ff_bytes){bytes.data + strlen(byte_order_mark), bytes.size - strlen(byte_order_mark)};
    }
    return ff_is_npy(bytes) ? parse_npy(bytes, vectors, error) : parse_text(bytes, vectors, error);
}
