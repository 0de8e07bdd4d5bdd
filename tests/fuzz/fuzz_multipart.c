// The first line is a Content-Type and the rest a form, whose fields must lie within it.
#include <stdlib.h>
#include <string.h>

#include "server/net/multipart.h"
#include "tests/fuzz/fuzz.h"

static bool lies_within(ff_bytes part, ff_bytes whole) {
    return part.data >= whole.data && part.data + part.size <= whole.data + whole.size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *newline = memchr(data, '\n', size);
    if (!newline) {
        return 0;
    }
    char *type = strndup((const char *)data, (size_t)(newline - data));
    ff_bytes body = {newline + 1, size - (size_t)(newline + 1 - data)};
    ff_form form;
    ff_error error;
    if (ff_form_read(type, body, &form, &error)) {
        ff_form_find(&form, "scene");
        for (const ff_form_field *field = form.fields; field < form.fields + form.count; field++) {
            if (!lies_within(field->name, body) || !lies_within(field->content, body)) {
                abort();
            }
        }
    }
    free(type);
    return 0;
}
