// Finding elements and reading numbers in the XML of a model.
#pragma once

#include "server/importer/context/import.h"
#include "server/importer/formats/scan.h"
#include "server/xml/search.h"

// NULL, with a refusal that names `format`, unless it is XML whose root has that name.
ff_xml_document *ff_xml_open(ff_import *import, ff_file file, const char *format, const char *root);
// The same for some elements in a row within the file, of any names. The root is the first of them.
ff_xml_document *ff_xml_open_piece(ff_import *import, ff_file file, ff_bytes piece,
                                   const char *format);

// Reads up to `most` of the numbers that white space separates, and returns how many. It stops at
// a word that is none.
size_t ff_xml_numbers(const char *text, double *numbers, size_t most);
double ff_xml_number(const char *text, double fallback);
// FF_NO_INDEX unless the word is a whole number below that.
uint32_t ff_xml_index(ff_bytes word);

static inline uint32_t ff_xml_index_at(const ff_xml *element, const char *attribute) {
    return ff_xml_index(ff_scan_trim(ff_scan_text(ff_xml_attribute(element, attribute))));
}
