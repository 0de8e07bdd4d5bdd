#include "server/importer/formats/xml/xml.h"

ff_xml_document *ff_xml_open_piece(ff_import *import, ff_file file, ff_bytes piece,
                                   const char *format) {
    const char *cause = NULL;
    size_t place = 0;
    ff_xml_document *document = ff_xml_parse(piece.data, piece.size, true, &cause, &place);
    if (!document) {
        (void)ff_import_refuse(import, "the XML of the %s file %s is damaged near byte %zu: %s",
                               format, file.path, (size_t)(piece.data - file.bytes.data) + place,
                               cause);
    }
    return document;
}

ff_xml_document *ff_xml_open(ff_import *import, ff_file file, const char *format,
                             const char *root) {
    ff_xml_document *document = ff_xml_open_piece(import, file, file.bytes, format);
    if (document && !ff_xml_is(ff_xml_root(document), root)) {
        (void)ff_import_refuse(import, "%s is not %s: it holds <%s> instead of <%s>",
                               *file.path ? file.path : "the upload", format,
                               ff_xml_name(ff_xml_root(document)), root);
        ff_xml_destroy(document);
        return NULL;
    }
    return document;
}

size_t ff_xml_numbers(const char *text, double *numbers, size_t most) {
    ff_bytes rest = ff_scan_text(text);
    size_t count = 0;
    for (double number; count < most && ff_scan_loose_number(ff_scan_word(&rest), &number);) {
        numbers[count++] = number;
    }
    return count;
}

double ff_xml_number(const char *text, double fallback) {
    ff_xml_numbers(text, &fallback, 1);
    return fallback;
}

uint32_t ff_xml_index(ff_bytes word) {
    uint64_t index = 0;
    for (size_t at = 0; at < word.size && index < FF_NO_INDEX; at++) {
        unsigned digit = word.data[at] - (unsigned)'0';
        index = digit <= 9 ? 10 * index + digit : FF_NO_INDEX;
    }
    return word.size && index < FF_NO_INDEX ? (uint32_t)index : FF_NO_INDEX;
}
