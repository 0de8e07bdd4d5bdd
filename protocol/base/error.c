#include "protocol/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "protocol/base/utf8.h"

static const struct {
    int status;
    const char *name;
    const char *meaning;
} codes[FF_ERROR_COUNT] = {{200, "ok", "No error"},
#define FF_ERROR_ROW(name, status, code, meaning) {status, code, meaning},
                           FF_ERRORS(FF_ERROR_ROW)
#undef FF_ERROR_ROW
};

void ff_error_set(ff_error *error, ff_code code, const char *format, ...) {
    char detail[FF_DETAIL_SIZE] = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    ff_utf8_repair(detail);
    *error = (ff_error){.code = code};
    memcpy(error->detail, detail, sizeof detail);
}

void ff_error_prefix(ff_error *error, const char *format, ...) {
    char segment[FF_POINTER_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(segment, sizeof segment, format, arguments);
    va_end(arguments);

    char joined[3 * FF_POINTER_SIZE + 1] = "/";
    size_t length = 1;
    for (const char *at = segment; *at; at++) {
        if (*at == '~' || *at == '/') {
            joined[length++] = '~';
            joined[length++] = *at == '~' ? '0' : '1';
        } else {
            joined[length++] = *at;
        }
    }
    memcpy(joined + length, error->pointer, strlen(error->pointer));
    memcpy(error->pointer, joined, FF_POINTER_SIZE - 1);
    error->pointer[FF_POINTER_SIZE - 1] = '\0';
    ff_utf8_repair(error->pointer);
}

int ff_code_status(ff_code code) {
    return codes[code].status;
}

const char *ff_code_name(ff_code code) {
    return codes[code].name;
}

const char *ff_code_meaning(ff_code code) {
    return codes[code].meaning;
}
