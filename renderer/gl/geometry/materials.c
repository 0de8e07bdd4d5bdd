#include "renderer/gl/geometry/materials.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/view.h"
#include "renderer/gl/resources/bindings.h"
#include "renderer/gl/resources/residents.h"

// The Material block of shaders/gl/host/maps.glsl.
typedef struct {
    ff_material_record record;
    float uv_rows[FF_MAP_COUNT][2][4];
} material_block;

struct ff_material_state {
    struct {
        size_t start, length; // of the definitions in `text`
        uint32_t maps;        // a bit for each slot to bind
    } details[FF_DETAIL_COUNT];
};

static material_block block_of(const ff_prepared_material *material) {
    material_block block = {material->record};
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        for (int row = 0; row < 2; row++) {
            memcpy(block.uv_rows[slot][row], material->source.maps[slot].sampling.matrix[row],
                   3 * sizeof(float));
        }
    }
    return block;
}

static uint32_t features_at(uint32_t features, ff_detail detail) {
    const uint32_t coverage =
        FF_CUT_OUT | FF_BLENDED | FF_PTEX | FF_VERTEX_COLORS | FF_POINTS_OR_LINES;
    if (detail == FF_DETAIL_COVERAGE) {
        return features & (FF_CUT_OUT | FF_BLENDED) ? features & coverage : 0;
    }
    const uint32_t data =
        coverage | FF_PHONG | FF_TWO_SIDED | FF_VERTEX_NORMALS | FF_VERTEX_TANGENTS;
    return detail == FF_DETAIL_DATA ? features & data : features;
}

static uint32_t maps_at(const ff_prepared_material *material, ff_detail detail) {
    if (detail == FF_DETAIL_COVERAGE) {
        return features_at(material->features, detail) ? material->maps & FF_BIT(FF_MAP_COLOR) : 0;
    }
    const uint32_t data = FF_BIT(FF_MAP_COLOR) | FF_BIT(FF_MAP_NORMAL);
    return detail == FF_DETAIL_DATA ? material->maps & data : material->maps;
}

static bool is_same_use(const ff_texture_use *a, const ff_texture_use *b) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are what is meant
    return memcmp(a, b, sizeof *a) == 0;
}

// Slots that hold the same texture in the same way share one unit, and so one sample. Returns a
// bit for each unit.
static uint32_t define_maps(const ff_texture_use uses[FF_MAP_COUNT], uint32_t maps,
                            ff_defines *defines) {
    static const ff_sampling unmoved = {.matrix = {{1, 0, 0}, {0, 1, 0}}};
    uint32_t bound = 0;
    uint32_t second = 0;
    uint32_t moved = 0;
    ff_defines_append(defines, FF_KEY("#define READ_MAPS"));
    for (uint32_t left = maps; left; left &= left - 1) {
        int slot = __builtin_ctz(left);
        const ff_sampling *sampling = &uses[slot].sampling;
        int unit = 0;
        while (unit < slot && !(bound & FF_BIT(unit) && is_same_use(&uses[slot], &uses[unit]))) {
            unit++;
        }
        bound |= FF_BIT(unit);
        second |= sampling->uv_set ? FF_BIT(slot) : 0;
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
        moved |= memcmp(sampling->matrix, unmoved.matrix, sizeof unmoved.matrix) ? FF_BIT(slot) : 0;
        char read[sizeof " READ(99, 99)"];
        ff_defines_append(defines, read,
                          (size_t)snprintf(read, sizeof read, " READ(%d, %d)", slot, unit));
    }
    ff_defines_append(defines, FF_KEY("\n"));
    ff_define_bits(defines, "MAPS", maps);
    ff_define_bits(defines, "SECOND_UV_MAPS", second);
    ff_define_bits(defines, "MOVED_MAPS", moved);
    return bound;
}

void ff_gl_materials_prepare(ff_gl_materials *materials, ff_gl *gl, const ff_batches *batches) {
    materials->batches = batches;
    GLint alignment = 1;
    glGetIntegerv(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, &alignment);
    materials->block_stride = (sizeof(material_block) + alignment - 1) / alignment * alignment;
    size_t count = batches->materials.count;
    uint8_t *blocks = calloc(count + 1, materials->block_stride);
    ff_buffer_free(&materials->text);
    ff_buffer_append_text(&materials->text, "");
    if (ff_gl_require(gl, blocks && ff_array_reserve(&materials->states, count))) {
        for (size_t at = 0; at < count; at++) {
            const ff_prepared_material *material = &batches->materials.items[at];
            material_block block = block_of(material);
            memcpy(blocks + at * materials->block_stride, &block, sizeof block);
            for (ff_detail detail = 0; detail < FF_DETAIL_COUNT; detail++) {
                ff_defines defines;
                defines.length = 0;

                struct ff_material_state *state = &materials->states.items[at];
                state->details[detail].maps =
                    define_maps(material->source.maps, maps_at(material, detail), &defines);
                state->details[detail].start = materials->text.size;
                state->details[detail].length = defines.length;
                ff_buffer_append(&materials->text, defines.text, defines.length);
            }
        }
        ff_gl_require(gl, !materials->text.failed);
        ff_gl_fill_buffer(gl, &materials->buffer, blocks, (count + 1) * materials->block_stride);
        // llvmpipe reads a bound range even if no shader does, and the old one may be past the end.
        glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_MATERIAL, 0);
    }
    free(blocks);
}

void ff_gl_materials_free(ff_gl_materials *materials, ff_gl *gl) {
    ff_gl_delete_buffer(gl, &materials->buffer);
    ff_buffer_free(&materials->text);
    free(materials->states.items);
}

void ff_gl_materials_define(const ff_gl_materials *materials, const ff_batch *batch,
                            ff_detail detail, ff_defines *defines) {
    const struct ff_material_state *state = &materials->states.items[batch->key.material];
    ff_defines_append(defines, (const char *)materials->text.data + state->details[detail].start,
                      state->details[detail].length);
    ff_define_bits(defines, "MATERIAL_FEATURES", features_at(batch->features, detail));
}

void ff_gl_materials_bind(const ff_gl_materials *materials, ff_gl *gl, uint32_t material,
                          ff_detail detail, uint8_t sharpen) {
    const ff_material *source = &materials->batches->materials.items[material].source;
    if (detail == FF_DETAIL_COVERAGE && source->surface.alpha_mode == FF_ALPHA_OPAQUE) {
        return;
    }
    glBindBufferRange(GL_UNIFORM_BUFFER, FF_BLOCK_MATERIAL, materials->buffer,
                      (GLintptr)(material * materials->block_stride), sizeof(material_block));
    uint32_t maps = materials->states.items[material].details[detail].maps;
    for (; maps; maps &= maps - 1) {
        const ff_texture_use *use = &source->maps[__builtin_ctz(maps)];
        ff_gl_bind_texture(gl, (GLuint)__builtin_ctz(maps), use->texture, &use->sampling, sharpen);
    }
}
