#include "clients/cli/local/npy.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum { VERSION_AT = sizeof MAGIC - 1, LENGTH_AT = VERSION_AT + 2, LONGEST_TEXT = 4096 };

// What follows a key of the header's dictionary; empty if it is absent.
static const char *value_of(const char *text, const char *quoted_key) {
    const char *key = strstr(text, quoted_key);
    const char *after = key ? key + strlen(quoted_key) : text + strlen(text);
    return after + strspn(after, ": ");
}

static bool begins_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool read_shape(const char *text, ff_npy_array *array) {
    if (*text++ != '(') {
        return false;
    }
    array->count = 1;
    while (isdigit((uint8_t)*text) && array->side_count < FF_NPY_MOST_SIDES) {
        char *end;
        size_t side = array->sides[array->side_count++] = strtoull(text, &end, 10);
        if (__builtin_mul_overflow(array->count, side, &array->count)) {
            return false;
        }
        text = end + strspn(end, ", ");
    }
    return *text == ')' && array->side_count > 0;
}

bool ff_is_npy(ff_bytes file) {
    return file.size >= VERSION_AT && memcmp(file.data, MAGIC, VERSION_AT) == 0;
}

// Leaves `file` at the numbers.
static bool take_text(ff_bytes *file, char text[LONGEST_TEXT]) {
    if (file->size < LENGTH_AT + sizeof(uint32_t) || !ff_is_npy(*file)) {
        return false;
    }
    size_t start = LENGTH_AT + (file->data[VERSION_AT] == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    size_t length = 0;
    for (size_t at = start; at > LENGTH_AT; at--) {
        length = length << 8 | file->data[at - 1];
    }
    if (length >= LONGEST_TEXT || length > file->size - start) {
        return false;
    }
    memcpy(text, file->data + start, length);
    text[length] = '\0';
    *file = (ff_bytes){file->data + start + length, file->size - start - length};
    return true;
}

bool ff_npy_read(ff_bytes file, ff_npy_array *array, ff_error *error) {
    char text[LONGEST_TEXT];
    if (!take_text(&file, text)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "this is not a .npy file");
    }
    const char *dtype = value_of(text, "'descr'");
    bool is_narrow = begins_with(dtype, "'<f4'") || begins_with(dtype, "'<i4'");
    *array = (ff_npy_array){.number_size = is_narrow ? sizeof(float) : sizeof(double),
                            .is_whole = begins_with(dtype, "'<i"),
                            .first_side_is_fastest =
                                begins_with(value_of(text, "'fortran_order'"), "True"),
                            .numbers = file.data};
    if (!is_narrow && !begins_with(dtype, "'<f8'") && !begins_with(dtype, "'<i8'")) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "the array must have floats or integers of 32 or 64 bits");
    }
    if (!read_shape(value_of(text, "'shape'"), array)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "the array must have from 1 to %d dimensions",
                       FF_NPY_MOST_SIDES);
    }
    return array->count <= file.size / array->number_size ||
           ff_fail(error, FF_ERR_INVALID_VALUE, "the array is cut short");
}

double ff_npy_number(const ff_npy_array *array, size_t index) {
    size_t place = array->first_side_is_fastest ? 0 : index;
    for (size_t side = array->side_count; array->first_side_is_fastest && side-- > 0;) {
        place = place * array->sides[side] + index % array->sides[side];
        index /= array->sides[side];
    }
    union {
        float as_float;
        double as_double;
        int32_t narrow;
        int64_t wide;
    } number;
    memcpy(&number, array->numbers + place * array->number_size, array->number_size);
    if (array->is_whole) {
        return array->number_size == sizeof(int32_t) ? number.narrow : (double)number.wide;
    }
    return array->number_size == sizeof(float) ? number.as_float : number.as_double;
}

bool ff_npy_stack_header(const char *dtype, const size_t *sides, size_t side_count,
                         char header[FF_NPY_STACK_HEADER_SIZE]) {
    enum { TEXT_SIZE = FF_NPY_STACK_HEADER_SIZE - LENGTH_AT - sizeof(uint16_t) };
    ff_buffer text = {0};
    ff_buffer_append_text(&text, MAGIC);
    ff_buffer_append(&text, (uint8_t[]){1, 0, TEXT_SIZE, 0}, 4);
    ff_buffer_printf(&text, "{'descr': '%s', 'fortran_order': False, 'shape': (", dtype);
    for (size_t side = 0; side < side_count; side++) {
        ff_buffer_printf(&text, "%zu, ", sides[side]);
    }
    ff_buffer_append_text(&text, ")}");
    bool fits = !text.failed && text.size < FF_NPY_STACK_HEADER_SIZE;
    if (fits) {
        memset(header, ' ', FF_NPY_STACK_HEADER_SIZE);
        memcpy(header, text.data, text.size);
        header[FF_NPY_STACK_HEADER_SIZE - 1] = '\n';
    }
    ff_buffer_free(&text);
    return fits;
}
