#include "server/bucket/xml.h"

#include <expat.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    ff_xml_visitor *visit;
    void *context;
    ff_buffer text;
} reading;

static void on_start(void *context, const char *name, const char **attributes) {
    (void)name;
    (void)attributes;
    ff_buffer_truncate(&((reading *)context)->text, 0);
}

static void on_text(void *context, const char *text, int size) {
    ff_buffer_append(&((reading *)context)->text, text, (size_t)size);
}

static void on_end(void *context, const char *name) {
    reading *self = context;
    self->visit(self->context, name, self->text.size ? (const char *)self->text.data : "");
    ff_buffer_truncate(&self->text, 0);
}

bool ff_xml_visit(ff_bytes document, ff_xml_visitor *visit, void *context) {
    XML_Parser parser = document.size <= INT_MAX ? XML_ParserCreate(NULL) : NULL;
    if (!parser) {
        return false;
    }
    reading self = {visit, context};
    XML_SetUserData(parser, &self);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    bool sound =
        XML_Parse(parser, (const char *)document.data, (int)document.size, true) == XML_STATUS_OK &&
        !self.text.failed;
    XML_ParserFree(parser);
    ff_buffer_free(&self.text);
    return sound;
}

typedef struct {
    const char *name;
    char *text;
    size_t size;
} search;

static void take_if_named(void *context, const char *name, const char *text) {
    const search *self = context;
    if (strcmp(name, self->name) == 0) {
        snprintf(self->text, self->size, "%s", text);
    }
}

void ff_xml_find(ff_bytes document, const char *name, char *text, size_t size) {
    *text = '\0';
    ff_xml_visit(document, take_if_named, &(search){name, text, size});
}
