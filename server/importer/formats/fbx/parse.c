// Both forms of the file, read without recursion.
#include <ctype.h>
#include <stdlib.h>

#include "server/importer/formats/fbx/records.h"

enum { VERSION_AT = 23, FIRST_WIDE_VERSION = 7500 };

typedef struct {
    ff_import *import;
    ff_arena *arena;
    ff_bytes file, rest;
    bool cut_short;
    ff_fbx_record *open;           // whose children are being read
    FF_ARRAY(ff_fbx_value) values; // of its last child
} parser;

static bool keep_values(parser *work) {
    size_t size = work->values.count * sizeof(ff_fbx_value);
    ff_fbx_record *record = work->open->last_child;
    if (size && record) {
        record->values = ff_arena_copy(work->arena, work->values.items, size);
        record->count = record->values ? work->values.count : 0;
    }
    work->values.count = 0;
    return !size || !record || record->values || ff_fail_memory(work->import->error);
}

static bool add_value(parser *work, ff_fbx_value value) {
    if (!ff_import_spend(work->import, 1, sizeof value)) {
        return false;
    }
    ff_fbx_value *added = ff_array_push(&work->values);
    if (added) {
        *added = value;
    }
    return added || ff_fail_memory(work->import->error);
}

static bool add_record(parser *work, ff_bytes name, size_t end) {
    if (!ff_import_spend(work->import, 1, sizeof(ff_fbx_record))) {
        return false;
    }
    ff_fbx_record *record = FF_NEW(work->arena, ff_fbx_record, 1);
    if (!record) {
        return ff_fail_memory(work->import->error);
    }
    ff_fbx_record *open = work->open;
    *record = (ff_fbx_record){name, .parent = open, .end = end};
    *(open->last_child ? &open->last_child->next : &open->child) = record;
    open->last_child = record;
    return true;
}

static size_t position(const parser *work) {
    return work->file.size - work->rest.size;
}

static bool refuse(const parser *work) {
    return ff_import_refuse(work->import, "the FBX file is %s near byte %zu",
                            work->cut_short ? "cut short" : "damaged", position(work));
}

static ff_bytes take(parser *work, uint64_t size) {
    work->cut_short |= size > work->rest.size;
    ff_bytes taken = {work->rest.data, work->cut_short ? 0 : size};
    work->rest = ff_scan_skip(work->rest, taken.size);
    return taken;
}

static uint64_t take_word(parser *work, size_t size) {
    uint64_t word = 0;
    ff_bytes bytes = take(work, size);
    memcpy(&word, bytes.data, bytes.size);
    return word;
}

static ff_fbx_value integer_value(int64_t integer) {
    return (ff_fbx_value){'D', .integer = integer, .number = (double)integer};
}

static bool read_binary_value(parser *work) {
    ff_fbx_value value = {(char)take_word(work, 1)};
    if (value.type == 'F') {
        float number;
        memcpy(&number, &(uint32_t){(uint32_t)take_word(work, sizeof number)}, sizeof number);
        value = (ff_fbx_value){'D', .number = number};
    } else if (value.type == 'D') {
        memcpy(&value.number, &(uint64_t){take_word(work, sizeof(double))}, sizeof(double));
    } else if (value.type == 'C' || value.type == 'B' || value.type == 'Z') {
        value = integer_value((int8_t)take_word(work, 1));
    } else if (value.type == 'Y') {
        value = integer_value((int16_t)take_word(work, sizeof(int16_t)));
    } else if (value.type == 'I') {
        value = integer_value((int32_t)take_word(work, sizeof(int32_t)));
    } else if (value.type == 'L') {
        value = integer_value((int64_t)take_word(work, sizeof(int64_t)));
    } else if (value.type == 'S' || value.type == 'R') {
        value.bytes = take(work, take_word(work, sizeof(uint32_t)));
    } else if (value.type && strchr("bcdfil", value.type)) {
        value.count = (uint32_t)take_word(work, sizeof(uint32_t));
        value.deflated = take_word(work, sizeof(uint32_t)) != 0;
        value.bytes = take(work, take_word(work, sizeof(uint32_t)));
    } else {
        return refuse(work);
    }
    return work->cut_short ? refuse(work) : add_value(work, value);
}

// A record says where it ends, and its children lie before that. One of zeros ends a list.
static bool parse_binary(parser *work) {
    ff_bytes signature = take(work, VERSION_AT);
    if (!work->cut_short && !memchr(signature.data, '\0', signature.size)) {
        return ff_import_refuse(work->import, "the binary FBX file is damaged: it has lost its "
                                              "zero bytes, as when it is saved as text");
    }
    size_t width = take_word(work, sizeof(uint32_t)) >= FIRST_WIDE_VERSION ? 8 : 4;
    work->open->end = work->file.size;
    for (;;) {
        while (work->open->parent && position(work) >= work->open->end) {
            work->open = work->open->parent;
        }
        uint64_t end = take_word(work, width);
        uint64_t count = take_word(work, width);
        take(work, width); // the size of its values
        ff_bytes name = take(work, take_word(work, 1));
        work->cut_short |= end > work->file.size;
        if (work->cut_short || end > work->open->end || (end && end < position(work))) {
            return refuse(work);
        }
        if (end == 0 && !work->open->parent) {
            return true;
        }
        bool done = end == 0 || add_record(work, name, end);
        for (; done && end && count > 0; count--) {
            done = read_binary_value(work);
        }
        if (!done || !keep_values(work)) {
            return false;
        }
        work->open = end ? work->open->last_child : work->open;
    }
}

// Up to a byte, which is then skipped.
static ff_bytes take_until(parser *work, char end) {
    const uint8_t *found = memchr(work->rest.data, end, work->rest.size);
    ff_bytes taken = take(work, found ? (size_t)(found - work->rest.data) : SIZE_MAX);
    take(work, 1);
    return taken;
}

// A bare word is a record's name before a colon, and else a number or a letter such as T.
static bool read_word(parser *work) {
    size_t size = 1;
    while (size < work->rest.size && work->rest.data[size] > ' ' &&
           !strchr(",:{}\";", work->rest.data[size])) {
        size++;
    }
    ff_bytes word = take(work, size);
    if (work->rest.size && work->rest.data[0] == ':') {
        take(work, 1);
        return keep_values(work) && add_record(work, word, 0);
    }
    ff_fbx_value value = {'D'};
    if (!ff_scan_number(word, &value.number)) {
        return add_value(work, (ff_fbx_value){'S', .bytes = word});
    }
    uint64_t digits = 0; // an id has more of them than a double holds
    for (size_t at = 0; at < word.size; at++) {
        digits = isdigit(word.data[at]) ? 10 * digits + (word.data[at] - '0') : digits;
    }
    value.integer = (int64_t)(word.data[0] == '-' ? -digits : digits);
    return add_value(work, value);
}

static bool read_token(parser *work) {
    uint8_t first = work->rest.data[0];
    if (first > ' ' && !strchr(",;\"*{}", first)) {
        return read_word(work);
    }
    take(work, 1);
    if (first == ';') {
        ff_scan_line(&work->rest);
    } else if (first == '"') {
        return add_value(work, (ff_fbx_value){'S', .bytes = take_until(work, '"')});
    } else if (first == '*') { // as in *3 { a: 1,2,3 }
        take_until(work, '{');
        return add_value(work, (ff_fbx_value){'*', .bytes = take_until(work, '}')});
    } else if (first == '{' || first == '}') {
        ff_fbx_record *next = first == '{' ? work->open->last_child : work->open->parent;
        if (!next || !keep_values(work)) {
            return next ? false : refuse(work);
        }
        work->open = next;
    }
    return true;
}

static bool parse_text(parser *work) {
    work->rest = ff_scan_skip_bom(work->rest);
    bool done = true;
    while (done && work->rest.size && !work->cut_short) {
        done = read_token(work);
    }
    work->cut_short |= work->open->parent != NULL;
    return done && (work->cut_short ? refuse(work) : keep_values(work));
}

bool ff_fbx_is_binary(ff_bytes content) {
    static const char start[] = "Kaydara FBX Binary";
    return ff_scan_holds(content, strlen(start), start);
}

const ff_fbx_record *ff_fbx_parse(ff_import *import, ff_arena *arena) {
    ff_fbx_record *root = FF_NEW(arena, ff_fbx_record, 1);
    parser work = {import, arena, import->file.bytes, import->file.bytes, .open = root};
    bool done = !root                         ? ff_fail_memory(import->error)
                : ff_fbx_is_binary(work.file) ? parse_binary(&work)
                                              : parse_text(&work);
    free(work.values.items);
    return done ? root : NULL;
}
