#include "protocol/text/raster.h"

#include FT_OUTLINE_H

// Densities are texels an em. Short text gets the finest that its usual share of memory allows,
// long text the least that reads well while a texture can hold it. All are powers of two, so a
// small glyph comes from the same mip level whatever the length of its text.
enum {
    FINEST_DENSITY = 512,
    GOOD_DENSITY = 64,
    COARSEST_DENSITY = 8,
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

static ff_box find_extent(const ff_font *font, const ff_text_layout *layout) {
    ff_box box = {FF_VEC3(0, (double)-layout->height, 0), FF_VEC3((double)layout->width, 0, 0)};
    for (size_t i = 0; i < layout->glyphs.count; i++) {
        const ff_placed_glyph *placed = &layout->glyphs.items[i];
        const FT_Outline *outline = load_outline(font, placed->glyph);
        if (outline) {
            FT_BBox ink;
            FT_Outline_Get_CBox(outline, &ink);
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
    for (int density = FINEST_DENSITY; density >= COARSEST_DENSITY; density /= 2) {
        double budget = density > GOOD_DENSITY ? USUAL_TEXELS : MOST_TEXELS;
        if (size.x * size.y * density * density <= budget &&
            fmax(size.x, size.y) * density <= LONGEST_SIDE) {
            return density;
        }
    }
    return 0;
}

// Adds rather than replaces, so that joined letters meet without a seam. Row 0 is the lowest.
static void add_spans(int row, int count, const FT_Span *spans, void *context) {
    const ff_texture *texture = context;
    uint8_t *texels = (uint8_t *)texture->levels[0];
    texels += (size_t)(texture->height - 1 - (uint32_t)row) * texture->width * 4;
    for (const FT_Span *span = spans; span < spans + count; span++) {
        for (int x = span->x; x < span->x + span->len; x++) {
            texels[4 * x + 3] = (uint8_t)FF_MIN(texels[4 * x + 3] + span->coverage, UINT8_MAX);
        }
    }
}

static void draw_glyphs(const ff_font *font, const ff_text_layout *layout, ff_vec3 corner,
                        int density, ff_texture *texture) {
    double em = font->face->units_per_EM;
    double per_em = density * SUBPIXELS;
    FT_Fixed scale = lround(per_em / em * FIXED_ONE);
    FT_Raster_Params target = {.flags =
                                   FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
                               .gray_spans = add_spans,
                               .user = texture,
                               .clip_box = {0, 0, texture->width, texture->height}};
    for (size_t i = 0; i < layout->glyphs.count; i++) {
        const ff_placed_glyph *placed = &layout->glyphs.items[i];
        FT_Outline *outline = load_outline(font, placed->glyph);
        if (outline) {
            FT_Outline_Transform(outline, &(FT_Matrix){.xx = scale, .yy = scale});
            FT_Outline_Translate(outline, lround(((double)placed->x / em - corner.x) * per_em),
                                 lround(((double)placed->y / em - corner.y) * per_em));
            FT_Outline_Render(font->library, outline, &target);
        }
    }
}

bool ff_text_rasterise(const ff_font *font, const ff_text_layout *layout, ff_arena *arena,
                       ff_texture *texture, ff_box *extent, ff_error *error) {
    *extent = find_extent(font, layout);
    ff_vec3 size = ff_subtract(extent->max, extent->min);
    int density = choose_density(size);
    if (density == 0) {
        return ff_fail(error, FF_ERR_OVER_LIMIT,
                       "the text is %.0f by %.0f ems, too large to draw; split it between nodes",
                       size.x, size.y);
    }
    *texture = (ff_texture){.format = FF_TEXELS_SRGBA8,
                            .width = (uint32_t)(size.x * density),
                            .height = (uint32_t)(size.y * density)};
    size_t count = (size_t)texture->width * texture->height;
    uint8_t *texels = ff_arena_array(arena, count, 4);
    if (!texels) {
        return ff_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        texels[4 * i] = texels[4 * i + 1] = texels[4 * i + 2] = UINT8_MAX;
    }
    texture->levels[0] = texels;
    draw_glyphs(font, layout, extent->min, density, texture);
    return ff_texture_prepare(texture, arena, error);
}
