// A Collada file while it is read. A function that returns false has filled the import's error.
#pragma once

#include "server/importer/formats/builder/builder.h"
#include "server/importer/formats/xml/xml.h"

// What a <source> holds, as its accessor sees it.
typedef struct {
    size_t count;          // of its values
    size_t stride;         // numbers or words from one value to the next
    size_t places[4];      // of the named parameters within a value
    size_t place_count;    // at least 1
    const double *numbers; // NULL if it holds words
    const ff_bytes *words; // NULL if it holds numbers
} ff_collada_source;

// A <node>, at one of the places where the scene has it.
typedef struct {
    const ff_xml *element;
    uint32_t node;
    uint32_t depth;
} ff_collada_placing;

// A node whose meshes have a <morph>, and the <source> of its weights.
typedef struct {
    const ff_xml *weights;
    uint32_t node;
} ff_collada_morphing;

typedef struct {
    ff_import *import;
    ff_builder builder;
    ff_arena scratch;
    const ff_xml *root;
    double unit; // metres
    ff_map by_id;
    ff_map
        made; // from an element to what was read of it; from a <node> to its first placing's number
    uint32_t top_node;
    FF_ARRAY(ff_collada_placing) placings;
    FF_ARRAY(ff_collada_morphing) morphings;
} ff_collada;

bool ff_collada_index(ff_collada *file);
// The element of that name to which a URL or an id refers, or NULL. Exporters give one id to
// elements of different names.
const ff_xml *ff_collada_find(ff_collada *file, const char *name, ff_bytes url);
// The same for the URL in an attribute.
const ff_xml *ff_collada_follow(ff_collada *file, const char *name, const ff_xml *from,
                                const char *attribute);

// Zeroed memory that counts against the limits, and lasts while the file is read.
#define FF_COLLADA_NEW(file, type, count) ((type *)ff_collada_allocate(file, count, sizeof(type)))
void *ff_collada_allocate(ff_collada *file, size_t count, size_t item_size);

void *ff_collada_recall(const ff_collada *file, const ff_xml *element);
bool ff_collada_remember(ff_collada *file, const ff_xml *element, void *made);

// The <input> of `owner` with that semantic, or NULL.
const ff_xml *ff_collada_input(const ff_xml *owner, const char *semantic);
// That of an <input>; one with no values if `input` is NULL. NULL on failure.
const ff_collada_source *ff_collada_source_of(ff_collada *file, const ff_xml *input);

// The number at `place` in a value; 0 if there is none.
static inline double ff_collada_number(const ff_collada_source *source, size_t value,
                                       size_t place) {
    return source->numbers && value < source->count && place < source->stride
               ? source->numbers[value * source->stride + place]
               : 0;
}

// The first three named parameters of a value.
ff_vec3 ff_collada_vector(const ff_collada_source *source, size_t value);

// Empty if there is none.
static inline ff_bytes ff_collada_word(const ff_collada_source *source, size_t value) {
    return source->words && value < source->count ? source->words[value * source->stride]
                                                  : ff_scan_text("");
}

// From sixteen numbers, row by row.
static inline ff_affine ff_collada_matrix(const double *numbers) {
    ff_affine matrix;
    memcpy(&matrix, numbers, sizeof matrix);
    return matrix;
}
