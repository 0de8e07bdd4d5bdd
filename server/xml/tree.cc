#include "server/xml/tree.h"

#include <cstring>
#include <new>
#include <pugixml.hpp>

struct ff_xml_document {
    pugi::xml_document tree;
};

namespace {

pugi::xml_node node_of(const ff_xml *element) {
    return pugi::xml_node(reinterpret_cast<pugi::xml_node_struct *>(const_cast<ff_xml *>(element)));
}

const ff_xml *element_of(pugi::xml_node node) {
    return reinterpret_cast<const ff_xml *>(node.internal_object());
}

const char *without_prefix(const char *name) {
    const char *colon = std::strchr(name, ':');
    return colon ? colon + 1 : name;
}

const ff_xml *first_from(pugi::xml_node node, const char *name) {
    while (node && (node.type() != pugi::node_element ||
                    (name && std::strcmp(without_prefix(node.name()), name) != 0))) {
        node = node.next_sibling();
    }
    return element_of(node);
}

} // namespace

ff_xml_document *ff_xml_parse(const void *text, size_t size, bool trims, const char **cause,
                              size_t *place) {
    auto *document = new (std::nothrow) ff_xml_document;
    pugi::xml_parse_result result;
    result.status = pugi::status_out_of_memory;
    if (document) {
        result = document->tree.load_buffer(
            text, size, pugi::parse_default | (trims ? pugi::parse_trim_pcdata : 0));
    }
    if (!result) {
        *cause = result.description();
        *place = static_cast<size_t>(result.offset);
        delete document;
        return nullptr;
    }
    return document;
}

void ff_xml_destroy(ff_xml_document *document) {
    delete document;
}

const ff_xml *ff_xml_root(const ff_xml_document *document) {
    return element_of(document->tree.document_element());
}

const ff_xml *ff_xml_parent(const ff_xml *element) {
    return element_of(node_of(element).parent());
}

const ff_xml *ff_xml_child(const ff_xml *element, const char *name) {
    return first_from(node_of(element).first_child(), name);
}

const ff_xml *ff_xml_next(const ff_xml *element, const char *name) {
    return first_from(node_of(element).next_sibling(), name);
}

const char *ff_xml_name(const ff_xml *element) {
    return without_prefix(node_of(element).name());
}

const char *ff_xml_attribute_or(const ff_xml *element, const char *name, const char *fallback) {
    for (pugi::xml_attribute attribute : node_of(element).attributes()) {
        if (std::strcmp(without_prefix(attribute.name()), name) == 0) {
            return attribute.value();
        }
    }
    return fallback;
}

const char *ff_xml_prefixed_name(const ff_xml *element) {
    return node_of(element).name();
}

size_t ff_xml_place(const ff_xml *element) {
    const ptrdiff_t place = node_of(element).offset_debug();
    return place > 0 ? static_cast<size_t>(place) : 0;
}

const char *ff_xml_attribute_holding(const ff_xml *element, const char *text) {
    for (pugi::xml_attribute attribute : node_of(element).attributes()) {
        if (std::strstr(attribute.value(), text)) {
            return attribute.value();
        }
    }
    return nullptr;
}

const char *ff_xml_text(const ff_xml *element) {
    return node_of(element).text().get();
}
