#include "renderer/gl/geometry/materials.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/view.h"
#include "renderer/gl/resources/bindings.h"
#include "renderer/gl/resources/textures.h"

// The UvRows block of shaders/gl/host/maps.glsl.
typedef struct {
    float rows[FF_MAP_COUNT][2][4];
    uint8_t padding[FF_GL_BUFFER_ALIGNMENT -
                    sizeof(float[FF_MAP_COUNT][2][4]) % FF_GL_BUFFER_ALIGNMENT];
} uv_block;

struct ff_kind_state {
    struct {
        size_t start, length; // of the definitions in `text`
        uint32_t maps;        // a bit for each slot to bind
    } details[FF_DETAIL_COUNT];
};

static uv_block uv_block_of(const ff_material *material) {
    uv_block block = {0};
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        for (int row = 0; row < 2; row++) {
            memcpy(block.rows[slot][row], material->maps[slot].sampling.matrix[row],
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

static void describe_kind(ff_gl_materials *materials, const ff_batch *batch) {
    const ff_prepared_material *material =
        &materials->batches->materials.items[batch->key.material];
    struct ff_kind_state *state = &materials->kinds.items[batch->kind];
    for (ff_detail detail = 0; detail < FF_DETAIL_COUNT; detail++) {
        ff_defines defines;
        defines.length = 0;
        state->details[detail].maps =
            define_maps(material->source.maps, maps_at(material, detail), &defines);
        ff_define_bits(&defines, "MATERIAL_FEATURES", features_at(batch->features, detail));
        state->details[detail].start = materials->text.size;
        state->details[detail].length = defines.length;
        ff_buffer_append(&materials->text, defines.text, defines.length);
    }
}

static bool prepare_kinds(ff_gl_materials *materials, ff_gl *gl) {
    const ff_batches *batches = materials->batches;
    uv_block *blocks = calloc(batches->kinds, sizeof *blocks);
    bool fine = blocks && ff_array_reserve(&materials->kinds, batches->kinds);
    ff_buffer_free(&materials->text);
    for (size_t at = 0; fine && at < batches->batches.count; at++) {
        const ff_batch *batch = &batches->batches.items[at];
        if (at == 0 || batch->kind != batch[-1].kind) {
            describe_kind(materials, batch);
            blocks[batch->kind] =
                uv_block_of(&batches->materials.items[batch->key.material].source);
        }
    }
    if (fine) {
        // llvmpipe reads a bound range even if no shader does, and the old one may be past the end.
        glBindBufferBase(GL_UNIFORM_BUFFER, FF_BLOCK_UV_ROWS, gl->zeros);
        ff_gl_store_buffer(gl, &materials->uv_buffer, blocks, batches->kinds * sizeof(uv_block));
    }
    free(blocks);
    return fine && !materials->text.failed;
}

void ff_gl_materials_prepare(ff_gl_materials *materials, ff_gl *gl, const ff_batches *batches) {
    materials->batches = batches;
    size_t count = batches->materials.count;
    ff_material_record *records = calloc(count, sizeof *records);
    if (ff_gl_require(gl, records && prepare_kinds(materials, gl))) {
        for (size_t at = 0; at < count; at++) {
            records[at] = batches->materials.items[at].record;
        }
        ff_gl_store_buffer(gl, &materials->record_buffer, records, count * sizeof *records);
    }
    free(records);
}

void ff_gl_materials_free(ff_gl_materials *materials, ff_gl *gl) {
    ff_gl_delete_buffer(gl, &materials->record_buffer);
    ff_gl_delete_buffer(gl, &materials->uv_buffer);
    ff_buffer_free(&materials->text);
    free(materials->kinds.items);
}

void ff_gl_materials_define(const ff_gl_materials *materials, const ff_batch *batch,
                            ff_detail detail, ff_defines *defines) {
    const struct ff_kind_state *state = &materials->kinds.items[batch->kind];
    ff_defines_append(defines, (const char *)materials->text.data + state->details[detail].start,
                      state->details[detail].length);
}

void ff_gl_materials_bind(const ff_gl_materials *materials, ff_gl *gl, const ff_batch *batch,
                          ff_detail detail, uint8_t sharpen) {
    const ff_material *source = &materials->batches->materials.items[batch->key.material].source;
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, FF_STORAGE_MATERIALS, materials->record_buffer);
    uint32_t maps = materials->kinds.items[batch->kind].details[detail].maps;
    if (maps) {
        glBindBufferRange(GL_UNIFORM_BUFFER, FF_BLOCK_UV_ROWS, materials->uv_buffer,
                          (GLintptr)(batch->kind * sizeof(uv_block)), sizeof(uv_block));
    }
    for (; maps; maps &= maps - 1) {
        const ff_texture_use *use = &source->maps[__builtin_ctz(maps)];
        ff_gl_bind_texture(gl, (GLuint)__builtin_ctz(maps), use->texture, &use->sampling, sharpen);
    }
}
