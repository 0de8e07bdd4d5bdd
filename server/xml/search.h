// Finding elements in a tree of XML.
#pragma once

#include <string.h>

#include "protocol/base/buffer.h"
#include "server/xml/tree.h"

#define FF_XML_EACH(child, parent, name)                                                           \
    for (const ff_xml *child = ff_xml_child(parent, name); child; child = ff_xml_next(child, name))

static inline const char *ff_xml_attribute(const ff_xml *element, const char *name) {
    return ff_xml_attribute_or(element, name, "");
}

static inline bool ff_xml_is(const ff_xml *element, const char *name) {
    return strcmp(ff_xml_name(element), name) == 0;
}

static inline bool ff_xml_has(const ff_xml *element, const char *attribute, const char *value) {
    return strcmp(ff_xml_attribute(element, attribute), value) == 0;
}

// The element after `at` in the document's order, among those below `top`. Start with `top`.
const ff_xml *ff_xml_walk(const ff_xml *top, const ff_xml *at);
// The first of that name at any depth below `top`.
const ff_xml *ff_xml_find(const ff_xml *top, const char *name);
size_t ff_xml_count(const ff_xml *parent, const char *name);

// Copies the text of the document's first element of that name, cut to `size`. It is empty if there
// is none, or if the document is malformed.
void ff_xml_copy_text(ff_bytes document, const char *name, char *text, size_t size);
