#include "server/importer/formats/assimp/rewrite.h"

#include "server/importer/formats/geometry.h"

enum { MOST_NUMBERS = 6 };

static ff_vec3 find_origin(ff_bytes text, const char *vertex) {
    ff_vec3 samples[FF_ORIGIN_SAMPLES];
    size_t count = 0;
    while (text.size > 0 && count < FF_ORIGIN_SAMPLES) {
        ff_bytes line = ff_scan_line(&text);
        bool found = ff_scan_equals(ff_scan_word(&line), vertex);
        for (int axis = 0; found && axis < 3; axis++) {
            found = ff_scan_loose_number(ff_scan_word(&line), &samples[count].at[axis]);
        }
        count += found;
    }
    return ff_choose_origin(samples, count);
}

bool ff_open_text(ff_import *import, const char *format, ff_bytes *text) {
    *text = ff_scan_trim_end(ff_scan_skip_bom(import->file.bytes));
    return !memchr(text->data, '\0', text->size) ||
           ff_import_refuse(
               import, "the %s file is not plain text; if it is UTF-16, save it as UTF-8", format);
}

bool ff_rewriter_start(ff_rewriter *rewriter, ff_import *import, const char *format,
                       const char *vertex) {
    *rewriter = (ff_rewriter){.import = import, .format = format};
    if (!ff_open_text(import, format, &rewriter->rest)) {
        return false;
    }
    rewriter->origin = find_origin(rewriter->rest, vertex);
    return true;
}

void ff_rewriter_release(ff_rewriter *rewriter) {
    ff_buffer_free(&rewriter->joined);
    ff_buffer_free(&rewriter->out);
}

static ff_bytes next_line(ff_rewriter *rewriter) {
    rewriter->line_number++;
    return ff_scan_trim(ff_scan_line(&rewriter->rest));
}

static bool continues(ff_bytes line) {
    return line.size > 0 && line.data[line.size - 1] == '\\';
}

bool ff_rewriter_next(ff_rewriter *rewriter, ff_bytes *keyword, ff_bytes *arguments) {
    ff_bytes line = {0};
    while (line.size == 0 || line.data[0] == '#') {
        if (rewriter->rest.size == 0) {
            return false;
        }
        line = next_line(rewriter);
    }
    if (continues(line)) {
        ff_buffer_truncate(&rewriter->joined, 0);
        for (; continues(line); line = next_line(rewriter)) {
            ff_buffer_append(&rewriter->joined, line.data, line.size - 1);
            ff_buffer_append_text(&rewriter->joined, " ");
        }
        ff_buffer_append(&rewriter->joined, line.data, line.size);
        rewriter->out.failed |= rewriter->joined.failed;
        line = rewriter->joined.failed ? line : ff_buffer_bytes(&rewriter->joined);
    }
    *keyword = ff_scan_word(&line);
    *arguments = ff_scan_trim(line);
    return true;
}

// Formatting is slow, so a word such as -12.345 is passed on as it is.
static bool is_plain(ff_bytes word) {
    enum { MOST_DIGITS = 18 }; // Assimp reads each side of the point into 64 bits
    size_t start = word.data[0] == '-';
    for (size_t i = start; i < word.size; i++) {
        if ((word.data[i] < '0' || word.data[i] > '9') && (word.data[i] != '.' || i == start)) {
            return false;
        }
    }
    return word.size <= MOST_DIGITS;
}

size_t ff_rewrite_numbers(ff_rewriter *rewriter, const char *keyword, ff_bytes arguments,
                          size_t least, size_t most, bool is_position) {
    ff_bytes words[MOST_NUMBERS];
    double numbers[MOST_NUMBERS];
    size_t count = 0;
    for (; count < most; count++) {
        words[count] = ff_scan_word(&arguments);
        if (words[count].size == 0 || words[count].data[0] == '#') {
            break;
        }
        if (!ff_scan_loose_number(words[count], &numbers[count])) {
            return ff_import_refuse(rewriter->import,
                                    "\"%.*s\" on line %zu of the %s file is not a number",
                                    FF_SHOW(words[count]), rewriter->line_number, rewriter->format);
        }
    }
    if (count < least) {
        return ff_import_refuse(rewriter->import,
                                "line %zu of the %s file needs %zu numbers, but has %zu",
                                rewriter->line_number, rewriter->format, least, count);
    }
    ff_buffer *out = &rewriter->out;
    ff_buffer_append_text(out, keyword);
    count = count < most ? least : most;
    for (size_t i = 0; i < count; i++) {
        double shift = is_position && i < 3 ? rewriter->origin.at[i] : 0;
        if (shift == 0 && is_plain(words[i])) {
            ff_buffer_append_text(out, " ");
            ff_buffer_append(out, words[i].data, words[i].size);
        } else {
            ff_buffer_printf(out, " %.9g", isnan(numbers[i]) ? INFINITY : numbers[i] - shift);
        }
    }
    ff_buffer_append_text(out, "\n");
    return count;
}

void ff_write_statement(ff_buffer *out, const char *keyword, ff_bytes arguments) {
    ff_buffer_append_text(out, keyword);
    ff_buffer_append_text(out, " ");
    ff_buffer_append(out, arguments.data, arguments.size);
    ff_buffer_append_text(out, "\n");
}
