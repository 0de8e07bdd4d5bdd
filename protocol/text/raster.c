#include "protocol/text/raster.h"

#include FT_OUTLINE_H
#include FT_TRUETYPE_TABLES_H
#include <hb-ot.h>
#include <unictype.h>

#include "protocol/text/text.h"

// Densities are texels an em. Short text gets the finest that its usual share of memory allows,
// long text the least that reads well while a texture can hold it. Those are powers of two, so a
// small glyph comes from the same mip level whatever the length of its text.
enum {
    GOOD_DENSITY = 64,
    USUAL_TEXELS = 1 << 19,
    MOST_TEXELS = 1 << 24,
    LONGEST_SIDE = 8192,
};

// The texture's edges lie on a grid of this many steps an em, at least one step beyond the ink.
enum { GRID_STEPS = 8 };
enum { SUBPIXELS = 64, FIXED_ONE = 1 << 16 };

// In font units; NULL if the glyph is blank or damaged.
static FT_Outline *load_outline(const ff_font *font, uint32_t glyph) {
    FT_GlyphSlot slot = font->face->glyph;
    bool loaded = FT_Load_Glyph(font->face, glyph, FT_LOAD_NO_SCALE) == 0 &&
                  slot->format == FT_GLYPH_FORMAT_OUTLINE && slot->outline.n_points > 0;
    return loaded ? &slot->outline : NULL;
}

// A glyph is one outline, or coloured layers of them from the bottom up. Starts with `glyph` alone.
typedef struct {
    uint32_t glyph;
    unsigned taken;
    FT_Outline *outline; // in font units; NULL if it is blank
    bool is_coloured;
    hb_color_t color;
} layer_walk;

static bool next_layer(const ff_font *font, layer_walk *walk) {
    hb_face_t *face = hb_font_get_face(font->shaper);
    hb_ot_color_layer_t layer = {walk->glyph};
    unsigned total =
        hb_ot_color_glyph_get_layers(face, walk->glyph, walk->taken, &(unsigned){1}, &layer);
    if (walk->taken++ == FF_MAX(total, 1)) {
        return false;
    }
    walk->outline = load_outline(font, layer.glyph);
    walk->is_coloured = total > 0;
    // An index past the palette stands for the text's own colour.
    walk->color = HB_COLOR(UINT8_MAX, UINT8_MAX, UINT8_MAX, UINT8_MAX);
    hb_ot_color_palette_get_colors(face, 0, layer.color_index, &(unsigned){1}, &walk->color);
    return true;
}

static bool has_table(const ff_font *font, hb_tag_t tag) {
    FT_ULong size = 0;
    return FT_Load_Sfnt_Table(font->face, tag, 0, NULL, &size) == 0;
}

// The shaper puts a space in place of a joiner or a variation selector.
bool ff_glyph_is_undrawable(const ff_font *font, const ff_placed_glyph *placed) {
    if (!(has_table(font, HB_TAG('C', 'O', 'L', 'R')) ||
          has_table(font, HB_TAG('S', 'V', 'G', ' '))) ||
        !uc_is_graph(placed->character) || uc_is_property_white_space(placed->character) ||
        uc_is_property_default_ignorable_code_point(placed->character) ||
        placed->glyph == FT_Get_Char_Index(font->face, ' ')) {
        return false;
    }
    layer_walk walk = {placed->glyph};
    while (!walk.outline && next_layer(font, &walk)) {
    }
    return !walk.outline;
}

ff_box ff_text_extent(const ff_font *font, const ff_text_layout *layout) {
    ff_box box = {FF_VEC3(0, (double)-layout->height, 0), FF_VEC3((double)layout->width, 0, 0)};
    for (size_t i = 0; i < layout->glyphs.count; i++) {
        const ff_placed_glyph *placed = &layout->glyphs.items[i];
        for (layer_walk layer = {placed->glyph}; next_layer(font, &layer);) {
            if (!layer.outline) {
                continue;
            }
            FT_BBox ink;
            FT_Outline_Get_CBox(layer.outline, &ink);
            ff_box_add_point(&box, FF_VEC3(placed->x + ink.xMin, placed->y + ink.yMin, 0));
            ff_box_add_point(&box, FF_VEC3(placed->x + ink.xMax, placed->y + ink.yMax, 0));
        }
    }
    double steps = (double)GRID_STEPS / font->face->units_per_EM;
    for (int axis = 0; axis < 2; axis++) {
        box.min.at[axis] = (floor(box.min.at[axis] * steps) - 1) / GRID_STEPS;
        box.max.at[axis] = (ceil(box.max.at[axis] * steps) + 1) / GRID_STEPS;
    }
    return box;
}

// 0 if the text is too large.
static int choose_density(ff_vec3 size) {
    for (int density = FF_FINEST_TEXT; density >= FF_COARSEST_TEXT; density /= 2) {
        double budget = density > GOOD_DENSITY ? USUAL_TEXELS : MOST_TEXELS;
        if (size.x * size.y * density * density <= budget &&
            fmax(size.x, size.y) * density <= LONGEST_SIDE) {
            return density;
        }
    }
    return 0;
}

typedef struct {
    const ff_texture *texture;
    const layer_walk *layer;
} brush;

// Colours mix as sRGB, which is what fonts are designed for.
static void lay_over(uint8_t texel[4], hb_color_t color, uint8_t coverage) {
    const uint8_t rgb[] = {hb_color_get_red(color), hb_color_get_green(color),
                           hb_color_get_blue(color)};
    double above = hb_color_get_alpha(color) * coverage / (double)UINT8_MAX;
    double below = texel[3] * (1 - above / UINT8_MAX);
    for (int channel = 0; above > 0 && channel < 3; channel++) {
        texel[channel] =
            (uint8_t)lround((rgb[channel] * above + texel[channel] * below) / (above + below));
    }
    texel[3] = (uint8_t)lround(above + below);
}

// Plain glyphs add up, so that joined letters meet without a seam. Row 0 is the lowest.
static void paint_spans(int row, int count, const FT_Span *spans, void *context) {
    const brush *with = context;
    const ff_texture *texture = with->texture;
    uint8_t *texels = (uint8_t *)texture->levels[0];
    texels += (size_t)(texture->height - 1 - (uint32_t)row) * texture->width * 4;
    for (const FT_Span *span = spans; span < spans + count; span++) {
        for (int x = span->x; x < span->x + span->len; x++) {
            uint8_t *texel = texels + 4 * (size_t)x;
            if (with->layer->is_coloured) {
                lay_over(texel, with->layer->color, span->coverage);
            } else {
                texel[3] = (uint8_t)FF_MIN(texel[3] + span->coverage, UINT8_MAX);
            }
        }
    }
}

// Returns whether any glyph has colours of its own.
static bool draw_glyphs(const ff_font *font, const ff_text_layout *layout, ff_vec3 corner,
                        int density, ff_texture *texture) {
    double em = font->face->units_per_EM;
    double per_em = density * SUBPIXELS;
    FT_Fixed scale = lround(per_em / em * FIXED_ONE);
    layer_walk layer;
    FT_Raster_Params target = {.flags =
                                   FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
                               .gray_spans = paint_spans,
                               .user = &(brush){texture, &layer},
                               .clip_box = {0, 0, texture->width, texture->height}};
    bool is_coloured = false;
    for (size_t i = 0; i < layout->glyphs.count; i++) {
        const ff_placed_glyph *placed = &layout->glyphs.items[i];
        for (layer = (layer_walk){placed->glyph}; next_layer(font, &layer);) {
            if (!layer.outline) {
                continue;
            }
            FT_Outline_Transform(layer.outline, &(FT_Matrix){.xx = scale, .yy = scale});
            FT_Outline_Translate(layer.outline,
                                 lround(((double)placed->x / em - corner.x) * per_em),
                                 lround(((double)placed->y / em - corner.y) * per_em));
            FT_Outline_Render(font->library, layer.outline, &target);
            is_coloured |= layer.is_coloured;
        }
    }
    return is_coloured;
}

bool ff_text_rasterise(const ff_font *font, const ff_text_layout *layout, int most_density,
                       ff_arena *arena, ff_texture *texture, const ff_box *extent,
                       ff_error *error) {
    ff_vec3 size = ff_subtract(extent->max, extent->min);
    const int finest = choose_density(size);
    const int density = FF_MIN(finest, most_density);
    if (density == 0) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "the text is %.0f by %.0f ems, too large to draw; split it between nodes",
                       size.x, size.y);
    }
    *texture = (ff_texture){.format = FF_TEXELS_SRGBA8,
                            .width = (uint32_t)(size.x * density),
                            .height = (uint32_t)(size.y * density)};
    size_t count = (size_t)texture->width * texture->height;
    ff_arena rows = {.budget = arena->budget};
    uint8_t *texels = ff_arena_array(&rows, count, 4);
    if (!texels) {
        return ff_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        texels[4 * i] = texels[4 * i + 1] = texels[4 * i + 2] = UINT8_MAX;
    }
    texture->levels[0] = texels;
    bool is_coloured = draw_glyphs(font, layout, extent->min, density, texture);
    bool made = ff_texture_prepare(texture, &rows, error) &&
                (!is_coloured || ff_texture_add_coverage(texture, &rows, error)) &&
                ff_texture_lay_in_strips(texture, arena, error);
    ff_arena_free(&rows);
    return made;
}
