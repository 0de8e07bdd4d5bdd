#include "server/importer/formats/threemf/rows.h"

enum { RUN_SIZE = 1 << 16 }; // a run ends at the first row past this
#define STAND_IN "farframe-rows"

// The size of the row that the text begins with, with the white space after it, or 0. A row holds
// no other bracket, so it cannot reach out of a comment. Rows that are spelled in a rarer way, such
// as with single quotes or an end tag, simply stay in the tree.
static size_t row_size(ff_bytes text) {
    if (!ff_scan_holds(text, strlen("<vertex "), "<vertex ") &&
        !ff_scan_holds(text, strlen("<triangle "), "<triangle ")) {
        return 0;
    }
    size_t at = 1;
    bool quoted = false;
    for (; at < text.size && text.data[at] != '>'; at++) {
        if (text.data[at] == '<' || text.data[at] == '\'') {
            return 0;
        }
        quoted ^= text.data[at] == '"';
    }
    if (at == text.size || quoted || text.data[at - 1] != '/') {
        return 0;
    }
    do {
        at++;
    } while (at < text.size && text.data[at] <= ' ');
    return at;
}

static bool set_runs_aside(ff_3mf_rows *rows, ff_buffer *outline) {
    for (ff_bytes rest = rows->file.bytes; rest.size > 0;) {
        size_t size = 0;
        for (size_t row; size < RUN_SIZE && (row = row_size(ff_scan_skip(rest, size)));) {
            size += row;
        }
        if (size > 0) {
            ff_buffer_printf(outline, "<" STAND_IN " run=\"%zu\"/>", rows->runs.count);
            ff_bytes *run = ff_array_push(&rows->runs);
            if (!run) {
                return false;
            }
            *run = (ff_bytes){rest.data, size};
        } else {
            const uint8_t *tag = memchr(rest.data + 1, '<', rest.size - 1);
            size = tag ? (size_t)(tag - rest.data) : rest.size;
            ff_buffer_append(outline, rest.data, size);
        }
        rest = ff_scan_skip(rest, size);
    }
    return !outline->failed;
}

ff_xml_document *ff_3mf_open_model(ff_import *import, ff_file file, ff_3mf_rows *rows) {
    rows->file = file;
    ff_buffer outline = {0};
    ff_xml_document *document =
        set_runs_aside(rows, &outline)
            ? ff_xml_open(import, (ff_file){file.path, ff_buffer_bytes(&outline)}, "3MF", "model")
            : NULL;
    ff_buffer_free(&outline);
    if (document) {
        return document;
    }
    // Only the file itself tells at which byte it is damaged.
    *import->error = (ff_error){0};
    return ff_xml_open(import, file, "3MF", "model");
}

static bool read_run(ff_import *import, const ff_3mf_rows *rows, uint32_t index, const char *name,
                     ff_3mf_row_reader read, void *context) {
    if (index >= rows->runs.count || rows->runs.items[index].size == 0) {
        return ff_import_refuse(import, "3MF has no element <" STAND_IN ">");
    }
    const ff_bytes run = rows->runs.items[index];
    rows->runs.items[index].size = 0;
    ff_xml_document *document = ff_xml_open_piece(import, rows->file, run, "3MF");
    bool done = document != NULL;
    for (const ff_xml *row = done ? ff_xml_root(document) : NULL; done && row;
         row = ff_xml_next(row, NULL)) {
        done = !ff_xml_is(row, name) || read(context, row);
    }
    ff_xml_destroy(document);
    return done;
}

bool ff_3mf_read_rows(ff_import *import, const ff_3mf_rows *rows, const ff_xml *list,
                      const char *name, ff_3mf_row_reader read, void *context) {
    bool done = true;
    FF_XML_EACH(child, list, NULL) {
        done = done &&
               (ff_xml_is(child, STAND_IN)
                    ? read_run(import, rows, ff_xml_index_at(child, "run"), name, read, context)
                    : !ff_xml_is(child, name) || read(context, child));
    }
    return done;
}
