// XML as a tree. The parser takes what exporters write beside well-formed XML, such as a bare "&"
// or bytes of a Windows code page, and it expands no entities of a document's own.
//
// An element may be NULL, which is like an empty one. Names are compared without their prefixes.
// Text lasts as long as the document, and is "" where it is absent.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ff_xml_document ff_xml_document;
typedef struct ff_xml ff_xml;

// Copies the text, which may be UTF-16. With `trims`, elements' texts lose the white space at their
// ends. On failure NULL, with a static `cause` and the byte `place`.
ff_xml_document *ff_xml_parse(const void *text, size_t size, bool trims, const char **cause,
                              size_t *place);
void ff_xml_destroy(ff_xml_document *document);

const ff_xml *ff_xml_root(const ff_xml_document *document);
const ff_xml *ff_xml_parent(const ff_xml *element);
// The first child, and the next sibling, of that name; of any name if it is NULL.
const ff_xml *ff_xml_child(const ff_xml *element, const char *name);
const ff_xml *ff_xml_next(const ff_xml *element, const char *name);

const char *ff_xml_name(const ff_xml *element);
const char *ff_xml_prefixed_name(const ff_xml *element);
// The byte at which it begins, in UTF-8.
size_t ff_xml_place(const ff_xml *element);
const char *ff_xml_attribute_or(const ff_xml *element, const char *name, const char *fallback);
// The first value in which `text` occurs, or NULL.
const char *ff_xml_attribute_holding(const ff_xml *element, const char *text);
const char *ff_xml_text(const ff_xml *element);

#ifdef __cplusplus
}
#endif
