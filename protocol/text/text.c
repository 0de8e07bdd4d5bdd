// The model that carries a text's texture.
#include "protocol/text/text.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/text/raster.h"

enum { CORNERS = 4, MOST_BYTES = 1 << 20 };

typedef struct {
    ff_texture texture;
    ff_material material;
    ff_mesh mesh;
    ff_model_node node;
    float positions[CORNERS][3];
    const char *warnings[2];
} text_model;

static void make_material(text_model *model) {
    ff_material *material = &model->material;
    *material = (ff_material){.name = "text", .surface = FF_DEFAULT_SURFACE};
    material->surface.model = FF_MODEL_UNLIT;
    material->surface.alpha_mode = FF_ALPHA_BLEND;
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        material->maps[slot].sampling = FF_DEFAULT_SAMPLING;
    }
    ff_texture_use *color = &material->maps[FF_MAP_COLOR];
    color->texture = &model->texture;
    color->sampling.wrap[0] = color->sampling.wrap[1] = FF_WRAP_CLAMP;
}

static bool make_mesh(text_model *model, const ff_box *extent, ff_vec3 size, ff_arena *arena,
                      ff_error *error) {
    static const uint32_t indices[] = {0, 1, 3, 0, 3, 2};
    static const float normals[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
    static const float uvs[] = {0, 1, 1, 1, 0, 0, 1, 0};
    ff_vec3 top_left = FF_VEC3(-size.x / 2, size.y / 2, 0);
    for (int corner = 0; corner < CORNERS; corner++) {
        ff_vec3_store(ff_add(top_left, ff_box_corner(extent, corner)), model->positions[corner]);
    }
    model->mesh = (ff_mesh){.topology = FF_TRIANGLES,
                            .vertex_count = CORNERS,
                            .index_count = FF_COUNT(indices),
                            .indices = indices,
                            .positions = model->positions[0],
                            .normals = normals,
                            .uvs = {uvs}};
    if (!ff_mesh_prepare(&model->mesh, arena, error)) {
        return false;
    }
    model->mesh.bounds = (ff_box){ff_scale(size, -0.5), ff_scale(size, 0.5)};
    return true;
}

// Names the first character of each fault, and returns the number of warnings.
static size_t add_warnings(text_model *model, const ff_font *font, const ff_text_layout *layout,
                           ff_arena *arena) {
    const char *missing = NULL;
    const char *blank = NULL;
    for (size_t i = 0; i < layout->glyphs.count; i++) {
        const ff_placed_glyph *placed = &layout->glyphs.items[i];
        if (!missing && placed->glyph == 0) {
            missing = ff_arena_printf(arena, "the font has no glyph for U+%04X", placed->character);
        } else if (!blank && ff_glyph_is_undrawable(font, placed)) {
            blank = ff_arena_printf(arena,
                                    "U+%04X is left blank: the font has no outline for it, and of "
                                    "colour glyphs only COLRv0 is drawn",
                                    placed->character);
        }
    }
    model->warnings[0] = missing ? missing : blank;
    model->warnings[1] = blank;
    return (missing != NULL) + (blank != NULL);
}

static bool make_model(const ff_font *font, const ff_text_layout *layout, int most_density,
                       ff_arena *arena, ff_pack *pack, ff_error *error) {
    text_model *model = FF_NEW(arena, text_model, 1);
    if (!model) {
        return ff_fail_memory(error);
    }
    model->node = (ff_model_node){.name = "",
                                  .parent = FF_NO_INDEX,
                                  .rotation = {0, 0, 0, 1},
                                  .scale = FF_VEC3(1, 1, 1),
                                  .skin = FF_NO_INDEX,
                                  .light = FF_NO_INDEX,
                                  .camera = FF_NO_INDEX};
    *pack = (ff_pack){.kind = FF_ASSET_MODEL, .nodes = {&model->node, 1}};
    if (layout->glyphs.count == 0) {
        return true;
    }
    double em = font->face->units_per_EM;
    ff_vec3 size = FF_VEC3((double)layout->width / em, fabs((double)layout->height / em), 0);
    const ff_box extent = ff_text_extent(font, layout);
    // The texture comes last, as the arena's next block would be half its size.
    if (!make_mesh(model, &extent, size, arena, error) ||
        !ff_text_rasterise(font, layout, most_density, arena, &model->texture, &extent, error)) {
        return false;
    }
    make_material(model);
    model->node.mesh_count = 1;
    *pack = (ff_pack){.kind = FF_ASSET_MODEL,
                      .textures = {&model->texture, 1},
                      .materials = {&model->material, 1},
                      .meshes = {&model->mesh, 1},
                      .nodes = {&model->node, 1},
                      .warnings = {model->warnings, add_warnings(model, font, layout, arena)}};
    return true;
}

bool ff_text_set(ff_bytes font, const char *text, int most_density, ff_arena *arena, ff_pack *pack,
                 ff_error *error) {
    if (strlen(text) > MOST_BYTES) {
        return ff_fail(error, FF_ERR_OVER_LIMIT, "the text is longer than %d bytes", MOST_BYTES);
    }
    ff_font opened;
    ff_text_layout layout = {0};
    bool done = ff_font_open(font, &opened, error) &&
                ff_text_lay_out(&opened, text, &layout, error) &&
                make_model(&opened, &layout, most_density, arena, pack, error);
    free(layout.glyphs.items);
    ff_font_close(&opened);
    return done;
}
