#include "server/importer/formats/fbx/records.h"

#include <libdeflate.h>

const ff_fbx_record *ff_fbx_from(const ff_fbx_record *record, const char *name) {
    while (record && !ff_scan_equals(record->name, name)) {
        record = record->next;
    }
    return record;
}

static ff_fbx_value value_at(const ff_fbx_record *record, size_t place) {
    return record && place < record->count ? record->values[place] : (ff_fbx_value){0};
}

double ff_fbx_number(const ff_fbx_record *record, size_t place, double fallback) {
    ff_fbx_value value = value_at(record, place);
    return value.type == 'D' ? value.number : fallback;
}

int64_t ff_fbx_integer(const ff_fbx_record *record, size_t place) {
    return value_at(record, place).integer;
}

ff_bytes ff_fbx_text(const ff_fbx_record *record, size_t place) {
    ff_fbx_value value = value_at(record, place);
    return value.type == 'S' || value.type == 'R' ? value.bytes : ff_scan_text("");
}

static bool is_separator(uint8_t byte) {
    return byte <= ' ' || byte == ',';
}

static ff_bytes next_item(ff_bytes *rest) {
    while (rest->size && is_separator(rest->data[0])) {
        *rest = ff_scan_skip(*rest, 1);
    }
    ff_bytes item = {rest->data, 0};
    while (item.size < rest->size && !is_separator(item.data[item.size])) {
        item.size++;
    }
    *rest = ff_scan_skip(*rest, item.size);
    return item;
}

static ff_bytes listed_items(ff_fbx_value value) {
    const uint8_t *colon = memchr(value.bytes.data, ':', value.bytes.size);
    return ff_scan_skip(value.bytes, colon ? (size_t)(colon - value.bytes.data) + 1 : 0);
}

// Windows prints NaN as in "-1.#IND".
static bool read_listed(ff_bytes rest, double *items, size_t count) {
    bool done = true;
    for (size_t at = 0; done && at < count; at++) {
        ff_bytes item = next_item(&rest);
        if (!ff_scan_number(item, &items[at])) {
            items[at] = NAN;
            done = memchr(item.data, '#', item.size) != NULL;
        }
    }
    return done;
}

static size_t item_size(char type) {
    return type == 'd' || type == 'l' ? 8 : type == 'f' || type == 'i' ? 4 : 1;
}

// The items are unpacked where the doubles go, and widened from the end.
static bool read_packed(ff_fbx_value value, double *items) {
    size_t size = item_size(value.type);
    bool done = value.bytes.size == size * value.count;
    if (value.deflated) {
        struct libdeflate_decompressor *codec = libdeflate_alloc_decompressor();
        done = codec && libdeflate_zlib_decompress(codec, value.bytes.data, value.bytes.size, items,
                                                   size * value.count, NULL) == LIBDEFLATE_SUCCESS;
        libdeflate_free_decompressor(codec);
    } else if (done) {
        memcpy(items, value.bytes.data, value.bytes.size);
    }
    for (size_t at = value.count; done && value.type != 'd' && at-- > 0;) {
        union {
            int64_t wide;
            int32_t narrow;
            float real;
            uint8_t byte;
        } item = {0};
        memcpy(&item, (const uint8_t *)items + at * size, size);
        items[at] = value.type == 'l'   ? (double)item.wide
                    : value.type == 'i' ? (double)item.narrow
                    : value.type == 'f' ? (double)item.real
                                        : item.byte;
    }
    return done;
}

bool ff_fbx_array(ff_import *import, ff_arena *arena, const ff_fbx_record *parent, const char *name,
                  ff_fbx_numbers *numbers) {
    enum { GREATEST_RATIO = 1032 }; // deflate's
    const ff_fbx_record *record = ff_fbx_child(parent, name);
    ff_fbx_value value = value_at(record, 0);
    *numbers = (ff_fbx_numbers){0};
    size_t count = value.type == 'D' ? record->count : value.count;
    for (ff_bytes rest = value.type == '*' ? listed_items(value) : (ff_bytes){0};
         rest.size && next_item(&rest).size;) {
        count++;
    }
    if (count == 0) {
        return true;
    }
    bool done = value.count / GREATEST_RATIO <= value.bytes.size;
    if (done && !ff_import_spend(import, count, sizeof(double))) {
        return false;
    }
    double *items = done ? FF_NEW(arena, double, count) : NULL;
    if (done && !items) {
        return ff_fail_memory(import->error);
    }
    for (size_t at = 0; done && value.type == 'D' && at < count; at++) {
        items[at] = ff_fbx_number(record, at, NAN);
    }
    done = done &&
           (value.type == 'D' || (value.type == '*' ? read_listed(listed_items(value), items, count)
                                                    : read_packed(value, items)));
    *numbers = (ff_fbx_numbers){items, done ? count : 0};
    return done || ff_import_refuse(import, "an array \"%s\" of the FBX file is damaged", name);
}
