#include "protocol/text/font.h"

#include <hb-ft.h>

#include "protocol/base/embedded.h"
#include "protocol/text/text.h"

extern const ff_embedded ff_font_files[];

ff_bytes ff_text_default_font(void) {
    return ff_font_files[0].bytes;
}

bool ff_font_sniff(ff_bytes file) {
    enum { TAG_SIZE = 4, HEADER_SIZE = 12 };
    static const char tags[][TAG_SIZE + 1] = {"\0\1\0\0", "OTTO", "true", "ttcf", "wOFF", "wOF2"};
    // A count of tables, a version or another tag follows; none of them is ordinary text.
    if (file.size < HEADER_SIZE || (file.data[4] != 0 && memcmp(file.data, "wOF", 3) != 0)) {
        return false;
    }
    for (size_t i = 0; i < FF_COUNT(tags); i++) {
        if (memcmp(file.data, tags[i], TAG_SIZE) == 0) {
            return true;
        }
    }
    return false;
}

bool ff_font_open(ff_bytes file, ff_font *font, ff_error *error) {
    *font = (ff_font){0};
    if (FT_Init_FreeType(&font->library) != 0) {
        return ff_fail_memory(error);
    }
    if (!ff_font_sniff(file) ||
        FT_New_Memory_Face(font->library, file.data, (FT_Long)file.size, 0, &font->face) != 0) {
        return ff_fail(error, FF_ERR_BAD_ASSET,
                       "the font is damaged, or is not a TrueType, OpenType or WOFF font");
    }
    if (!FT_IS_SCALABLE(font->face) || font->face->units_per_EM == 0) {
        return ff_fail(error, FF_ERR_BAD_ASSET,
                       "the font has bitmaps in place of outlines, or its outlines are cut short");
    }
    hb_face_t *face = hb_ft_face_create(font->face, NULL);
    font->shaper = hb_font_create(face);
    hb_face_destroy(face);
    hb_font_set_scale(font->shaper, font->face->units_per_EM, font->face->units_per_EM);
    return font->shaper != hb_font_get_empty() || ff_fail_memory(error);
}

void ff_font_close(ff_font *font) {
    hb_font_destroy(font->shaper);
    FT_Done_FreeType(font->library);
    *font = (ff_font){0};
}

bool ff_font_check(ff_bytes font, ff_error *error) {
    ff_font opened;
    bool usable = ff_font_open(font, &opened, error);
    ff_font_close(&opened);
    return usable;
}
