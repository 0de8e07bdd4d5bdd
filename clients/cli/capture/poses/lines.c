#include "clients/cli/capture/poses/lines.h"

#include <stdlib.h>
#include <string.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

const char *ff_next_line(ff_lines *lines) {
    ff_bytes rest = lines->rest;
    if (!rest.size) {
        return NULL;
    }
    size_t mark = strlen(byte_order_mark);
    size_t start = rest.size >= mark && memcmp(rest.data, byte_order_mark, mark) == 0 ? mark : 0;
    size_t end = start;
    while (end < rest.size && rest.data[end] != '\n' && rest.data[end] != '\r') {
        end++;
    }
    ff_buffer_truncate(&lines->line, 0);
    ff_buffer_append(&lines->line, rest.data + start, end - start);
    end += end + 1 < rest.size && memcmp(rest.data + end, "\r\n", 2) == 0;
    end += end < rest.size;
    lines->rest = (ff_bytes){rest.data + end, rest.size - end};
    lines->number++;
    return lines->line.failed ? NULL : lines->line.size ? (const char *)lines->line.data : "";
}

const char *ff_next_full_line(ff_lines *lines) {
    const char *line;
    while ((line = ff_next_line(lines)) && strchr("#", line[strspn(line, " \t")])) {
    }
    return line;
}

size_t ff_take_numbers(const char **text, const char *separators, double *numbers, size_t most) {
    size_t count = 0;
    for (*text += strspn(*text, separators); count < most; count++) {
        char *end;
        numbers[count] = strtod(*text, &end);
        if (end == *text || !strchr(separators, *end)) {
            break;
        }
        *text = end + strspn(end, separators);
    }
    return count;
}

bool ff_fail_at_line(ff_error *error, size_t line) {
    return ff_fail(error, error->code, "line %zu: %s", line, error->detail);
}
