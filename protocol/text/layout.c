#include "protocol/text/layout.h"

#include <fribidi.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "protocol/base/arena.h"
#include "protocol/base/maths.h"

enum { EM_SPACE = 0x2003, LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029 };

// One line. Each array has an entry a character.
typedef struct {
    const uint32_t *characters;
    int length;
    FriBidiLevel *levels; // odd: right to left
    hb_script_t *scripts;
    FriBidiStrIndex *order; // the characters' places, from left to right
    bool right_to_left;
    size_t first_glyph;
    int64_t width;
} text_line;

typedef struct {
    const ff_font *font;
    ff_text_layout *layout;
    ff_arena arena;
    hb_buffer_t *buffer;
    FF_ARRAY(text_line) lines;
} typesetter;

// Spaces, punctuation and marks take the script of what precedes them, or else of what follows.
static void find_scripts(text_line *line) {
    hb_unicode_funcs_t *unicode = hb_unicode_funcs_get_default();
    hb_script_t current = HB_SCRIPT_COMMON;
    for (int i = 0; i < line->length; i++) {
        hb_script_t own = hb_unicode_script(unicode, line->characters[i]);
        if (own != HB_SCRIPT_COMMON && own != HB_SCRIPT_INHERITED && own != HB_SCRIPT_UNKNOWN) {
            for (int before = 0; current == HB_SCRIPT_COMMON && before < i; before++) {
                line->scripts[before] = own;
            }
            current = own;
        }
        line->scripts[i] = current;
    }
}

static bool analyse(text_line *line, ff_arena *arena) {
    size_t length = (size_t)line->length;
    FriBidiCharType *types = FF_NEW(arena, FriBidiCharType, length);
    FriBidiBracketType *brackets = FF_NEW(arena, FriBidiBracketType, length);
    line->levels = FF_NEW(arena, FriBidiLevel, length);
    line->scripts = FF_NEW(arena, hb_script_t, length);
    line->order = FF_NEW(arena, FriBidiStrIndex, length);
    if (!types || !brackets || !line->levels || !line->scripts || !line->order) {
        return false;
    }
    for (int i = 0; i < line->length; i++) {
        line->order[i] = i;
    }
    find_scripts(line);
    fribidi_get_bidi_types(line->characters, line->length, types);
    fribidi_get_bracket_types(line->characters, line->length, types, brackets);
    FriBidiParType base = FRIBIDI_PAR_ON;
    bool done =
        fribidi_get_par_embedding_levels_ex(types, brackets, line->length, &base, line->levels) &&
        fribidi_reorder_line(0, types, line->length, 0, base, line->levels, NULL, line->order);
    line->right_to_left = FRIBIDI_IS_RTL(base);
    return done;
}

// Shapes characters of one direction and script, and puts them at the line's right end.
static bool set_run(typesetter *setter, text_line *line, int first, int count, int64_t baseline) {
    hb_buffer_t *buffer = setter->buffer;
    hb_buffer_clear_contents(buffer);
    hb_buffer_add_utf32(buffer, line->characters, line->length, (unsigned)first, count);
    hb_buffer_set_direction(buffer, line->levels[first] % 2 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, line->scripts[first]);
    hb_shape(setter->font->shaper, buffer, NULL, 0);

    ff_text_layout *layout = setter->layout;
    unsigned shaped = 0;
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(buffer, &shaped);
    const hb_glyph_position_t *places = hb_buffer_get_glyph_positions(buffer, NULL);
    if (!hb_buffer_allocation_successful(buffer) ||
        !ff_array_reserve(&layout->glyphs, layout->glyphs.count + shaped)) {
        return false;
    }
    for (unsigned i = 0; i < shaped; i++) {
        layout->glyphs.items[layout->glyphs.count++] =
            (ff_placed_glyph){glyphs[i].codepoint, line->characters[glyphs[i].cluster],
                              line->width + places[i].x_offset, baseline + places[i].y_offset};
        line->width += places[i].x_advance;
    }
    return true;
}

static bool continues_run(const text_line *line, int before, int next) {
    return abs(next - before) == 1 && line->levels[next] == line->levels[before] &&
           line->scripts[next] == line->scripts[before];
}

static bool set_line(typesetter *setter, const uint32_t *characters, size_t length) {
    ff_text_layout *layout = setter->layout;
    FT_Face face = setter->font->face;
    int64_t top = (int64_t)setter->lines.count * face->height;
    text_line *line = ff_array_push(&setter->lines);
    if (!line) {
        return false;
    }
    *line = (text_line){characters, (int)length, .first_glyph = layout->glyphs.count};
    if (!analyse(line, &setter->arena)) {
        return false;
    }
    for (int start = 0, end = 1; start < line->length; start = end++) {
        while (end < line->length && continues_run(line, line->order[end - 1], line->order[end])) {
            end++;
        }
        int first = FF_MIN(line->order[start], line->order[end - 1]);
        if (!set_run(setter, line, first, end - start, -top - face->ascender)) {
            return false;
        }
    }
    layout->width = FF_MAX(layout->width, line->width);
    layout->height = top + face->ascender - face->descender;
    return true;
}

static bool ends_line(uint32_t character) {
    return character == '\n' || character == '\r' || character == LINE_SEPARATOR ||
           character == PARAGRAPH_SEPARATOR;
}

static bool set_lines(typesetter *setter, const char *text) {
    size_t size = strlen(text);
    uint32_t *characters = FF_NEW(&setter->arena, uint32_t, size + 1);
    if (!characters) {
        return false;
    }
    size_t count = 0;
    for (size_t at = 0; at < size; count++) {
        at += (size_t)u8_mbtouc(&characters[count], (const uint8_t *)text + at, size - at);
        characters[count] = characters[count] == '\t' ? EM_SPACE : characters[count];
    }
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && !ends_line(characters[end])) {
            end++;
        }
        if (!set_line(setter, characters + start, end - start)) {
            return false;
        }
        end += characters[end] == '\r' && characters[end + 1] == '\n';
    }
    return true;
}

static void align_lines(const typesetter *setter) {
    ff_text_layout *layout = setter->layout;
    size_t end = layout->glyphs.count;
    for (size_t i = setter->lines.count; i-- > 0;) {
        const text_line *line = &setter->lines.items[i];
        for (size_t glyph = line->first_glyph; line->right_to_left && glyph < end; glyph++) {
            layout->glyphs.items[glyph].x += layout->width - line->width;
        }
        end = line->first_glyph;
    }
}

bool ff_text_lay_out(const ff_font *font, const char *text, ff_text_layout *layout,
                     ff_error *error) {
    *layout = (ff_text_layout){0};
    typesetter setter = {.font = font, .layout = layout, .buffer = hb_buffer_create()};
    bool done = set_lines(&setter, text);
    if (done) {
        align_lines(&setter);
    }
    hb_buffer_destroy(setter.buffer);
    free(setter.lines.items);
    ff_arena_free(&setter.arena);
    return done || ff_fail_memory(error);
}
