// An FBX file, binary or text, as a tree of records. A record may be NULL, which is like an empty
// one.
#pragma once

#include "server/importer/context/import.h"
#include "server/importer/formats/scan.h"

typedef struct {
    // As in a binary file: 'S' text, 'R' bytes, and arrays in lower case. 'D' is any one number,
    // and '*' an array of a text file.
    char type;
    bool deflated;
    uint32_t count; // of a binary array
    int64_t integer;
    double number;
    ff_bytes bytes;
} ff_fbx_value;

typedef struct ff_fbx_record {
    ff_bytes name;
    const ff_fbx_value *values;
    size_t count;
    struct ff_fbx_record *parent, *child, *last_child, *next;
    size_t end; // in a binary file
} ff_fbx_record;

bool ff_fbx_is_binary(ff_bytes content);

// Reads `import->file`. Records live in `arena`, and point into the file. NULL on failure.
const ff_fbx_record *ff_fbx_parse(ff_import *import, ff_arena *arena);

// The first of that name, from `record` on among its siblings.
const ff_fbx_record *ff_fbx_from(const ff_fbx_record *record, const char *name);

static inline const ff_fbx_record *ff_fbx_child(const ff_fbx_record *parent, const char *name) {
    return ff_fbx_from(parent ? parent->child : NULL, name);
}

#define FF_FBX_EACH(item, parent, name)                                                            \
    for (const ff_fbx_record *item = ff_fbx_child(parent, name); item;                             \
         item = ff_fbx_from(item->next, name))

// Each gives the fallback, 0 or no text if the record has no such value.
double ff_fbx_number(const ff_fbx_record *record, size_t place, double fallback);
int64_t ff_fbx_integer(const ff_fbx_record *record, size_t place);
ff_bytes ff_fbx_text(const ff_fbx_record *record, size_t place);

static inline ff_bytes ff_fbx_child_text(const ff_fbx_record *parent, const char *name) {
    return ff_fbx_text(ff_fbx_child(parent, name), 0);
}

typedef struct {
    const double *items;
    size_t count;
} ff_fbx_numbers;

// Unpacks the array of a child into `arena`. It is empty if there is none.
bool ff_fbx_array(ff_import *import, ff_arena *arena, const ff_fbx_record *parent, const char *name,
                  ff_fbx_numbers *numbers);

// FF_NO_INDEX if there is no such item, or if it is no index.
static inline uint32_t ff_fbx_index(ff_fbx_numbers numbers, size_t at) {
    return at < numbers.count && numbers.items[at] >= 0 && numbers.items[at] < FF_NO_INDEX
               ? (uint32_t)numbers.items[at]
               : FF_NO_INDEX;
}
