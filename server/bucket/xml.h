// The texts of an XML reply, through Expat. Any thread.
#pragma once

#include "protocol/base/buffer.h"

// Called at each element's end, with the text since its start or its last child's end.
typedef void ff_xml_visitor(void *context, const char *name, const char *text);

// False if the document is malformed or there is no memory.
bool ff_xml_visit(ff_bytes document, ff_xml_visitor *visit, void *context);
// The text of the last element of that name, cut to `size`; empty if there is none.
void ff_xml_find(ff_bytes document, const char *name, char *text, size_t size);
