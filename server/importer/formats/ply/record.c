#include "server/importer/formats/ply/record.h"

#include <stdlib.h>

#include "server/importer/formats/scan.h"

ff_ply_reader ff_ply_reader_start(ff_import *import, const ff_ply_header *header) {
    return (ff_ply_reader){.import = import,
                           .encoding = header->encoding,
                           .rest = header->body,
                           .line_number = header->lines};
}

void ff_ply_reader_release(ff_ply_reader *reader) {
    free(reader->corners.items);
    free(reader->corner_uvs.items);
}

static double decode(const uint8_t *bytes, ff_ply_type type, bool swap) {
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } value;
    switch (ff_ply_type_size(type)) {
    case 1:
        return type == FF_PLY_INT8 ? (double)(int8_t)bytes[0] : (double)bytes[0];
    case 2:
        memcpy(&value, bytes, 2);
        value.u16 = swap ? __builtin_bswap16(value.u16) : value.u16;
        return type == FF_PLY_INT16 ? (double)(int16_t)value.u16 : (double)value.u16;
    case 4:
        memcpy(&value, bytes, 4);
        value.u32 = swap ? __builtin_bswap32(value.u32) : value.u32;
        return type == FF_PLY_FLOAT32 ? (double)value.f32
               : type == FF_PLY_INT32 ? (double)(int32_t)value.u32
                                      : (double)value.u32;
    default:
        memcpy(&value, bytes, 8);
        value.u64 = swap ? __builtin_bswap64(value.u64) : value.u64;
        return type == FF_PLY_FLOAT64 ? value.f64
               : type == FF_PLY_INT64 ? (double)(int64_t)value.u64
                                      : (double)value.u64;
    }
}

static bool read_word(ff_ply_reader *reader, double *value) {
    ff_bytes word = ff_scan_word(&reader->line);
    if (word.size == 0) {
        return ff_import_refuse(reader->import, "line %zu has fewer values than the header says",
                                reader->line_number);
    }
    return ff_scan_number(word, value) ||
           ff_import_refuse(reader->import, "\"%.*s\" on line %zu is not a number", FF_SHOW(word),
                            reader->line_number);
}

static bool read_value(ff_ply_reader *reader, ff_ply_type type, double *value) {
    if (reader->encoding == FF_PLY_ASCII) {
        return read_word(reader, value);
    }
    size_t size = ff_ply_type_size(type);
    if (size > reader->rest.size) {
        return ff_import_refuse(reader->import, "the file is cut short");
    }
    *value = decode(reader->rest.data, type, reader->encoding == FF_PLY_BIG_ENDIAN);
    reader->rest = ff_scan_skip(reader->rest, size);
    return true;
}

static bool read_list(ff_ply_reader *reader, const ff_ply_property *property) {
    bool ascii = reader->encoding == FF_PLY_ASCII;
    if (ascii && property->role == FF_PLY_IGNORED && ff_scan_trim(reader->line).size == 0) {
        return true; // some exporters declare a last list that they never write
    }
    double length = 0;
    if (!read_value(reader, property->count_type, &length)) {
        return false;
    }
    if (!(length >= 0 && length <= (double)(ascii ? reader->line.size : reader->rest.size))) {
        return ff_import_refuse(reader->import, "a list of %g values is cut short", length);
    }
    size_t count = (size_t)length;
    ff_ply_list *list = property->role == FF_PLY_CORNERS      ? &reader->corners
                        : property->role == FF_PLY_CORNER_UVS ? &reader->corner_uvs
                                                              : NULL;
    if (list) {
        if (!ff_array_reserve(list, count)) {
            return ff_fail_memory(reader->import->error);
        }
        list->count = count;
    }
    for (size_t i = 0; i < count; i++) {
        if (!read_value(reader, property->type, list ? &list->items[i] : &length)) {
            return false;
        }
    }
    return true;
}

// An ASCII record is a line. Blank ones are passed over, as is anything after the last value.
static bool begin_line(ff_ply_reader *reader) {
    while (reader->rest.size > 0) {
        reader->line = ff_scan_trim(ff_scan_line(&reader->rest));
        reader->line_number++;
        if (reader->line.size > 0) {
            return true;
        }
    }
    return ff_import_refuse(reader->import, "the file is cut short");
}

bool ff_ply_reader_next(ff_ply_reader *reader, const ff_ply_element *element, size_t index) {
    bool done = reader->encoding != FF_PLY_ASCII || begin_line(reader);
    for (size_t i = 0; done && i < element->properties.count; i++) {
        const ff_ply_property *property = &element->properties.items[i];
        done = property->is_list
                   ? read_list(reader, property)
                   : read_value(reader, property->type, &reader->values[property->role]);
        if (reader->scalars) {
            reader->scalars[i] = reader->values[property->role];
        }
    }
    ff_error *error = reader->import->error;
    return done || ff_fail(error, error->code, "PLY %.*s %zu of %zu: %s", FF_SHOW(element->name),
                           index, element->count, error->detail);
}
