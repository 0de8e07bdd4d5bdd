#include "clients/cli/commands/vectors.h"

#include <stdlib.h>
#include <string.h>

#include "clients/cli/capture/poses/cells.h"

enum { MOST_VECTORS = 1 << 26, LONGEST_HEADER = 1024 };

static const char npy_mark[] = "\x93NUMPY";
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

// The number of vectors in a shape that ends with 3; else 0.
static size_t count_in_shape(const char *header) {
    static const char key[] = "'shape': (";
    const char *text = strstr(header, key);
    size_t count = 1;
    size_t last = 1;
    for (text = text ? text + strlen(key) : ""; *text && *text != ')';) {
        char *end;
        count *= last;
        last = strtoul(text, &end, 10);
        if (end == text || last > MOST_VECTORS || count > MOST_VECTORS) {
            return 0;
        }
        text = end + strspn(end, ", ");
    }
    return last == 3 ? count : 0;
}

static double number_at(const uint8_t *bytes, size_t size, bool is_whole) {
    union {
        float single;
        double twice;
        int32_t narrow;
        int64_t wide;
    } number;
    memcpy(&number, bytes, size);
    if (is_whole) {
        return size == sizeof number.wide ? (double)number.wide : number.narrow;
    }
    return size == sizeof number.twice ? number.twice : number.single;
}

static bool parse_npy(ff_bytes bytes, ff_vectors *vectors, ff_error *error) {
    const size_t start = strlen(npy_mark) + 4; // past the version and the header's length
    size_t length = bytes.size < start ? 0 : bytes.data[start - 2] | bytes.data[start - 1] << 8;
    char header[LONGEST_HEADER] = "";
    if (length > 0 && length < sizeof header && start + length <= bytes.size) {
        memcpy(header, bytes.data + start, length);
    }
    size_t size = strstr(header, "'<f8'") || strstr(header, "'<i8'")   ? 8
                  : strstr(header, "'<f4'") || strstr(header, "'<i4'") ? 4
                                                                       : 0;
    size_t count = count_in_shape(header);
    if (!size || !count) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "the array must have 1 to %d rows of 3 numbers, of 32 or 64 bits",
                       MOST_VECTORS);
    }
    if (bytes.size - start - length < 3 * count * size) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "the array is cut short");
    }
    bool by_columns = strstr(header, "'fortran_order': True") != NULL;
    bool is_whole = strstr(header, "'<i") != NULL;
    for (size_t at = 0; at < count; at++) {
        ff_vec3 vector;
        for (size_t axis = 0; axis < 3; axis++) {
            size_t place = by_columns ? axis * count + at : 3 * at + axis;
            vector.at[axis] = number_at(bytes.data + start + length + place * size, size, is_whole);
        }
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
    return starts_with(bytes, npy_mark) ? parse_npy(bytes, vectors, error)
                                        : parse_text(bytes, vectors, error);
}
