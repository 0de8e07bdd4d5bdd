#include "server/importer/formats/ply/table.h"

#include <stdio.h>
#include <stdlib.h>

#include "server/importer/formats/scan.h"

ptrdiff_t ff_ply_place(const ff_ply_element *element, const char *name) {
    for (size_t at = 0; at < element->properties.count; at++) {
        const ff_ply_property *property = &element->properties.items[at];
        if (!property->is_list && ff_scan_equals(property->name, name)) {
            return (ptrdiff_t)at;
        }
    }
    return FF_PLY_ABSENT;
}

static ptrdiff_t rest_place(const ff_ply_element *element, size_t number) {
    char name[32];
    snprintf(name, sizeof name, "f_rest_%zu", number);
    return ff_ply_place(element, name);
}

bool ff_ply_find_rest(ff_import *import, const ff_ply_element *element, ff_ply_rest *rest) {
    size_t count = 0;
    while (count < FF_PLY_MOST_REST &&
           (rest->places[count] = rest_place(element, count)) != FF_PLY_ABSENT) {
        count++;
    }
    rest->count = count / 3;
    const size_t bands = (size_t)sqrt((double)rest->count + 1);
    return count == 3 * (bands * bands - 1) ||
           ff_import_refuse(import,
                            "the PLY file's Gaussian splats have %zu f_rest properties in a row; "
                            "spherical harmonics of degree 1, 2 and 3 have 9, 24 and 45",
                            count);
}

bool ff_ply_table_open(ff_import *import, const ff_ply_header *header,
                       const ff_ply_element *element, ff_ply_table *table) {
    *table = (ff_ply_table){element, ff_ply_reader_start(import, header)};
    for (const ff_ply_element *other = header->elements.items; other < element; other++) {
        for (size_t index = 0; index < other->count; index++) {
            if (!ff_ply_reader_next(&table->reader, other, index)) {
                return false;
            }
        }
    }
    table->reader.scalars = calloc(element->properties.count, sizeof(double));
    return table->reader.scalars || ff_fail_memory(import->error);
}

void ff_ply_table_close(ff_ply_table *table) {
    free(table->reader.scalars);
    ff_ply_reader_release(&table->reader);
}
