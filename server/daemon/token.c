#include "server/daemon/token.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "server/system/io.h"

enum { LONGEST_TOKEN = 1024 };

static bool trim(const char *text, size_t size, const char *source, ff_arena *arena,
                 const char **token, ff_error *error) {
    static const char bom[] = "\xEF\xBB\xBF";
    const char *end = text + size;
    text += strncmp(text, bom, strlen(bom)) == 0 ? strlen(bom) : 0;
    while (text < end && isspace((unsigned char)*text)) {
        text++;
    }
    while (text < end && isspace((unsigned char)end[-1])) {
        end--;
    }
    if (text == end || size > LONGEST_TOKEN) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "the token in %s is empty or over %d bytes",
                       source, LONGEST_TOKEN);
    }
    for (const char *at = text; at < end; at++) {
        if (iscntrl((unsigned char)*at)) {
            return ff_fail(error, FF_ERR_INVALID_VALUE,
                           "the token in %s must be one line of UTF-8 text", source);
        }
    }
    *token = ff_arena_printf(arena, "%.*s", (int)(end - text), text);
    return *token || ff_fail_memory(error);
}

bool ff_token_read(const char *file, const char *variable, ff_arena *arena, const char **token,
                   ff_error *error) {
    *token = NULL;
    if (!file) {
        // One that is set but empty is a secret that failed to arrive, not a wish for none.
        const char *value = getenv(variable);
        return !value || trim(value, strlen(value), variable, arena, token, error);
    }
    char text[LONGEST_TOKEN + 2] = {0};
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? -1 : ff_read_all(descriptor, text, LONGEST_TOKEN + 1);
    ff_close(&descriptor);
    if (size < 0) {
        return ff_fail_errno(error, "cannot read the token file %s", file);
    }
    return trim(text, (size_t)size, file, arena, token, error);
}
