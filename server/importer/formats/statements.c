#include "server/importer/formats/statements.h"

bool ff_statements_open(ff_statements *text, ff_import *import, const char *format) {
    *text = (ff_statements){import, format, ff_scan_trim_end(ff_scan_skip_bom(import->file.bytes))};
    return !memchr(text->rest.data, '\0', text->rest.size) ||
           ff_import_refuse(
               import, "the %s file is not plain text; if it is UTF-16, save it as UTF-8", format);
}

static ff_bytes next_line(ff_statements *text) {
    text->line_number++;
    return ff_scan_trim(ff_scan_line(&text->rest));
}

static bool continues(ff_bytes line) {
    return line.size > 0 && line.data[line.size - 1] == '\\';
}

bool ff_statements_next(ff_statements *text, ff_bytes *keyword, ff_bytes *arguments) {
    ff_bytes line = {0};
    while (line.size == 0) {
        if (text->rest.size == 0) {
            return false;
        }
        line = next_line(text);
    }
    if (continues(line) && line.data[0] != '#') {
        ff_buffer_truncate(&text->joined, 0);
        for (; continues(line); line = next_line(text)) {
            ff_buffer_append(&text->joined, line.data, line.size - 1);
            ff_buffer_append_text(&text->joined, " ");
        }
        ff_buffer_append(&text->joined, line.data, line.size);
        if (text->joined.failed) {
            return false;
        }
        line = ff_buffer_bytes(&text->joined);
    }
    *keyword = ff_scan_word(&line);
    *arguments = ff_scan_trim(line);
    return true;
}

size_t ff_statements_numbers(const ff_statements *text, ff_bytes arguments, size_t least,
                             size_t most, double *numbers) {
    size_t count = 0;
    for (; count < most; count++) {
        ff_bytes word = ff_scan_word(&arguments);
        if (word.size == 0 || word.data[0] == '#') {
            break;
        }
        if (!ff_scan_loose_number(word, &numbers[count])) {
            return ff_import_refuse(text->import,
                                    "\"%.*s\" on line %zu of the %s file is not a number",
                                    FF_SHOW(word), text->line_number, text->format);
        }
    }
    if (count < least) {
        return ff_import_refuse(text->import,
                                "line %zu of the %s file needs %zu numbers, but has %zu",
                                text->line_number, text->format, least, count);
    }
    return count;
}
