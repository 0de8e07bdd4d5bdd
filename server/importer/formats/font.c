// Uploaded fonts, and text set in them.
#include "protocol/text/text.h"
#include "server/importer/formats/formats.h"

static bool read_font(ff_import *import) {
    import->kind = FF_ASSET_FONT;
    return ff_font_check(import->file.bytes, import->error);
}

const ff_file_format ff_format_font = {.name = "font",
                                       .extensions = "ttf otf ttc woff woff2",
                                       .recognises = ff_font_sniff,
                                       .read = read_font};

bool ff_read_text(ff_import *import, const char *text) {
    return ff_text_set(import->file.bytes, text, FF_FINEST_TEXT, &import->arena, &import->pack,
                       import->error);
}
