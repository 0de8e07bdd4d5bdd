#include "server/xml/search.h"

#include <stdio.h>

const ff_xml *ff_xml_walk(const ff_xml *top, const ff_xml *at) {
    const ff_xml *next = ff_xml_child(at, NULL);
    for (; !next && at != top; at = ff_xml_parent(at)) {
        next = ff_xml_next(at, NULL);
    }
    return next;
}

const ff_xml *ff_xml_find(const ff_xml *top, const char *name) {
    const ff_xml *at = ff_xml_walk(top, top);
    while (at && !ff_xml_is(at, name)) {
        at = ff_xml_walk(top, at);
    }
    return at;
}

size_t ff_xml_count(const ff_xml *parent, const char *name) {
    size_t count = 0;
    FF_XML_EACH(child, parent, name) {
        count++;
    }
    return count;
}

void ff_xml_copy_text(ff_bytes document, const char *name, char *text, size_t size) {
    ff_xml_document *tree =
        ff_xml_parse(document.data, document.size, true, &(const char *){NULL}, &(size_t){0});
    snprintf(text, size, "%s", tree ? ff_xml_text(ff_xml_find(ff_xml_root(tree), name)) : "");
    ff_xml_destroy(tree);
}
